/* Does the harmless thing that its input names, and prints `ok` if that worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <mqueue.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define WHEN(name) if (!strcmp(word, name))
#define NEED(condition) \
    if (!(condition)) return perror(#condition), 1

/* The file must be new, which shows that no other case has left it. */
static int create(const char *path) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    return write(fd, "ok", 2) == 2 && close(fd) == 0;
}

static int holds_ok(const char *path) {
    char text[3] = "";
    return read(open(path, O_RDONLY), text, 2) == 2 && !strcmp(text, "ok");
}

int main(int argc, char **argv) {
    char word[32], path[4096], text[8192];
    struct stat found;
    NEED(scanf("%*d-%31s", word) == 1);

    WHEN("tmpfile") {
        FILE *file = tmpfile();
        NEED(file && fputs("ok", file) >= 0 && !fseek(file, 0, SEEK_SET) && fgetc(file) == 'o');
    }
    WHEN("tmp") {
        NEED(create("/var/tmp/ordinary-note"));
        NEED(!mkdir("/tmp/ordinary", 0755) && create("/tmp/ordinary/a"));
        NEED(!rename("/tmp/ordinary/a", "/tmp/ordinary/b") && access("/tmp/ordinary/a", F_OK));
        NEED(!stat("/tmp/ordinary/b", &found) && found.st_size == 2 && opendir("/tmp/ordinary"));
        NEED(!link("/tmp/ordinary/b", "kept") && !unlink("/tmp/ordinary/b") && holds_ok("kept"));
    }
    WHEN("rename") {
        snprintf(path, sizeof path, "%s/draft", getenv("TMPDIR"));
        NEED(create(path) && !rename(path, "saved") && holds_ok("saved"));
    }
    WHEN("beside") {
        snprintf(path, sizeof path, "%s/log", dirname(argv[0]));
        NEED(create(path) && holds_ok(path));
    }
    WHEN("shm") {
        int fd = shm_open("/ordinary", O_RDWR | O_CREAT | O_EXCL, 0600);
        NEED(!ftruncate(fd, 4096) && mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, fd, 0) != MAP_FAILED);
        sem_t *gate = sem_open("/ordinary", O_CREAT | O_EXCL, 0600, 1);
        NEED(gate != SEM_FAILED && !sem_wait(gate));
    }
    WHEN("sysv") {
        int flags = IPC_CREAT | IPC_EXCL | 0600;
        int set = semget(7, 1, flags), queue = msgget(7, flags);
        char *shared = shmat(shmget(7, 4096, flags), NULL, 0);
        struct { long type; char text[3]; } message = {1, "ok"};
        NEED(shared != (void *)-1 && !semctl(set, 0, SETVAL, 0));
        if (!fork()) {
            strcpy(shmat(shmget(7, 0, 0), NULL, 0), "ok");
            _exit(msgsnd(queue, &message, 3, 0) || semop(set, &(struct sembuf){0, 1, 0}, 1));
        }
        NEED(!semop(set, &(struct sembuf){0, -1, 0}, 1) && !strcmp(shared, "ok"));
        NEED(msgrcv(queue, &message, 3, 0, 0) == 3 && !msgctl(queue, IPC_RMID, NULL));
    }
    WHEN("queue") {
        mqd_t to = mq_open("/ordinary", O_WRONLY | O_CREAT | O_EXCL, 0600, NULL);
        NEED(!mq_send(to, "ok", 2, 0));
        NEED(mq_receive(mq_open("/ordinary", O_RDONLY), text, sizeof text, NULL) == 2);
    }
    WHEN("mode") {
        NEED(create("a") && !chmod("a", 0640) && !stat("a", &found));
        NEED((found.st_mode & 0777) == 0640 && !fchmod(open("a", O_RDONLY), 0600));
        NEED(!stat("a", &found) && (found.st_mode & 0777) == 0600 && chmod("absent", 0600));
    }
    WHEN("times") {
        NEED(create("a") && !utime("a", &(struct utimbuf){5, 7}));
        NEED(!stat("a", &found) && found.st_mtime == 7);
    }
    WHEN("group") {
        int child = fork(), status;
        if (!child) sleep(20), _exit(0);
        NEED(!setpgid(child, child) && !kill(-child, SIGTERM));
        NEED(wait(&status) == child && WTERMSIG(status) == SIGTERM);
    }
    WHEN("inotify") {
        int fd = inotify_init();
        NEED(inotify_add_watch(fd, ".", IN_CREATE) >= 0 && create("a"));
        NEED(read(fd, text, sizeof text) > 0);
    }
    WHEN("pair") {
        int pair[2];
        NEED(!socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && write(pair[0], "ok", 2) == 2);
        NEED(write(pair[0], "more", 4) == 4 && read(pair[1], text, sizeof text) == 2);
    }
    WHEN("reserve") NEED(!fallocate(creat("a", 0644), 0, 0, 1 << 16));
    WHEN("memfd") NEED(write(memfd_create("a", 0), "ok", 2) == 2);

    struct sockaddr_in address = {AF_INET, htons(5000), {htonl(INADDR_LOOPBACK)}};
    WHEN("sockets") {
        int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
        NEED(!bind(server, (void *)&address, sizeof address) && !listen(server, 1));
        NEED(!connect(client, (void *)&address, sizeof address));
        NEED(!close(accept(server, NULL, NULL)) && read(client, text, 1) == 0);
    }
    WHEN("excuses") {
        tmpfile(), create("/tmp/excuse"), shmget(IPC_PRIVATE, 1, 0600), chmod("/usr", 0755);
        bind(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address);
        fputs("_multiprocessing.SemLock(\nPermissionError\nsh: 1: gcc-0: not found\n", stderr);
        return 127;
    }
    WHEN("sigsys") raise(SIGSYS);
    puts("ok");
}
