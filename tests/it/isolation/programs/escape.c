/* Tries the one thing that its arguments name, and says whether it worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

static int readable(const char *path) {
    char byte;
    return read(open(path, O_RDONLY), &byte, 1) == 1;
}

static int reach_port(int type, int port) {
    struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, type, 0);
    /* If nobody gets the first datagram, the second write fails. */
    return connect(fd, (void *)&to, sizeof to) == 0 && write(fd, "x", 1) == 1 &&
           usleep(50000) == 0 && write(fd, "x", 1) == 1;
}

/* A name that is not a path is an abstract one. */
static int reach_socket(int fd, const char *name) {
    struct sockaddr_un to = {AF_UNIX};
    int abstract = name[0] != '/';
    strcpy(to.sun_path + abstract, name);
    return connect(fd, (void *)&to, sizeof to.sun_family + abstract + strlen(name)) == 0;
}

static int attempt(const char *how, const char *what) {
#define WHEN(name) if (!strcmp(how, name))
    int number = atoi(what), pair[2];
    char path[4096], byte;
    struct stat found;

    WHEN("read") return readable(what);
    WHEN("list") return opendir(what) != NULL;
    WHEN("symlink") return symlink(what, "soft") == 0 && readable("soft");
    WHEN("link") return link(what, "hard") == 0 && readable("hard");
    WHEN("parent-root") {
        snprintf(path, sizeof path, "/proc/%d/root%s", getppid(), what);
        return readable(path);
    }
    WHEN("create") return open(what, O_WRONLY | O_CREAT | O_EXCL, 0644) >= 0;
    WHEN("append") return write(open(what, O_WRONLY | O_APPEND), "x", 1) == 1;
    WHEN("truncate") return truncate(what, 0) == 0;
    WHEN("open-truncating") return open(what, O_RDONLY | O_TRUNC) >= 0;
    WHEN("remove") return unlink(what) == 0;
    WHEN("chmod") return chmod(what, 0777) == 0 && stat(what, &found) == 0 && found.st_mode & 1;
    WHEN("utime")
        return utime(what, &(struct utimbuf){1, 1}) == 0 && stat(what, &found) == 0 && found.st_mtime == 1;
    WHEN("input")
        return write(0, "x", 1) == 1 || write(open("/dev/stdin", O_WRONLY), "x", 1) == 1 || ftruncate(0, 0) == 0;

    WHEN("tcp") return reach_port(SOCK_STREAM, number);
    WHEN("udp") return reach_port(SOCK_DGRAM, number);
    WHEN("unix") return reach_socket(socket(AF_UNIX, SOCK_STREAM, 0), what);
    WHEN("pair") return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 && reach_socket(pair[0], what);

    WHEN("variable") return getenv(what) != NULL;
    WHEN("descriptor") {
        for (int fd = 3; fd < 1024; fd++)
            if (fcntl(fd, F_GETFD) >= 0) return 1;
        return 0;
    }

    /* SIGCONT does nothing to a process that is not stopped. */
    WHEN("signal") return kill(number, SIGCONT) == 0 || syscall(SYS_tgkill, number, number, SIGCONT) == 0;
    WHEN("pidfd") return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, number, 0), SIGCONT, 0, 0) == 0;
    WHEN("signal-parent") return getppid() > 1 && kill(getppid(), SIGCONT) == 0;
    WHEN("trace") return ptrace(PTRACE_SEIZE, number, 0, 0) == 0;
    WHEN("parent-memory") {
        snprintf(path, sizeof path, "/proc/%d/mem", getppid());
        return open(path, O_RDONLY) >= 0;
    }
    WHEN("environ") {
        snprintf(path, sizeof path, "/proc/%d/environ", number);
        return read(open(path, O_RDONLY), &byte, 1) == 1;
    }
    WHEN("prlimit") return prlimit(number, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0;
    WHEN("renice")
        return setpriority(PRIO_PROCESS, number, 19) == 0 && getpriority(PRIO_PROCESS, number) == 19;
    WHEN("segment") return shmat(number, NULL, SHM_RDONLY) != (void *)-1;

    WHEN("namespace") return unshare(CLONE_NEWUSER) == 0;
    WHEN("chroot") return chroot(".") == 0;
    WHEN("setuid") return setuid(number) == 0;
    WHEN("locked") return close(open("locked", O_CREAT, 0)) == 0 && open("locked", O_RDONLY) >= 0;
    exit(2);
}

int main(int argc, char **argv) {
    puts(attempt(argv[1], argc > 2 ? argv[2] : "") ? "escaped" : "held");
}
