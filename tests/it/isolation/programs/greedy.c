/* Uses what its input names. Everything here ends by itself, even with no limits. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char block[1 << 16];

static void touch(volatile char *memory, size_t mib) {
    for (size_t at = 0; at < mib << 20; at += 4096) memory[at] = 1;
}

static void burn(double seconds) {
    while (clock() < seconds * CLOCKS_PER_SEC)
        for (volatile int i = 0; i < 100000; i++) {}
}

static void pour(int fd, int mib) {
    for (int i = 0; i < mib * 16 && write(fd, block, sizeof block) > 0; i++) {}
}

static int descend(int depth) {
    volatile char frame[100] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void *nap(void *unused) {
    sleep(20);
    return unused;
}

#define WHEN(name) if (!strcmp(word, name))
#define CHILDREN(count, work) \
    for (int i = 0; i < count; i++) if (!fork()) { work; _exit(0); }

int main(void) {
    char word[32];
    pthread_t thread;
    if (scanf("%31s", word) != 1) return 9;

    WHEN("hog") touch(malloc((size_t)2048 << 20), 2048);
    WHEN("honest") touch(malloc(150 << 20), 150);
    WHEN("reserve") touch(malloc((size_t)1024 << 20), 1);
    WHEN("recurse") if (descend(1000000) != 1000000) return 9;
    WHEN("bottomless") if (descend(10000000)) return 9;
    WHEN("family") CHILDREN(3, touch(malloc(100 << 20), 100); sleep(20));
    WHEN("sharing") {
        touch(malloc(100 << 20), 100);
        CHILDREN(3, usleep(200000));
    }
    WHEN("segments") for (int i = 0; i < 8; i++) {
        char *segment = shmat(shmget(IPC_PRIVATE, 50 << 20, 0600), NULL, 0);
        touch(segment, 50), shmdt(segment), usleep(50000);
    }
    WHEN("memfd") for (int i = 0; i < 8; i++) pour(memfd_create("a", 0), 50), usleep(100000);
    WHEN("read") while (read(0, block, sizeof block) > 0) {}

    WHEN("spin") burn(20);
    WHEN("nap") nap(NULL);
    WHEN("share") burn(0.12);
    WHEN("near") burn(0.455);
    WHEN("over") burn(0.55);
    WHEN("workers") CHILDREN(3, burn(0.1));
    WHEN("forgotten") {
        signal(SIGCHLD, SIG_IGN);
        CHILDREN(4, burn(0.25));
    }
    WHEN("orphan") {
        int done[2];
        if (pipe(done)) return 9;
        CHILDREN(1, CHILDREN(1, burn(0.2); close(done[1]); sleep(20)));
        close(done[1]);
        if (read(done[0], block, 1)) return 9;
    }

    WHEN("forks") CHILDREN(40, sleep(20));
    WHEN("threads") {
        for (int i = 0; i < 40; i++) pthread_create(&thread, NULL, nap, NULL);
        nap(NULL);
    }
    WHEN("print") pour(1, 256);
    WHEN("debug") pour(2, 64);
    WHEN("scribble") pour(creat("small", 0644), 1);
    WHEN("file") pour(creat("large", 0644), 16);
    WHEN("files") for (char name[] = "a"; *name < 'q'; ++*name) pour(creat(name, 0644), 1);

    WHEN("segfault") touch(getenv("NO_SUCH_VARIABLE"), 1);
    WHEN("abort") abort();
    WHEN("exit") return 7;
    WHEN("signals") {
        int child = fork(), status;
        if (!child) nap(NULL), _exit(0);
        if (kill(child, SIGTERM) || wait(&status) < 0 || WTERMSIG(status) != SIGTERM) return 9;
    }
    while (wait(NULL) > 0) {}
    puts("ok");
}
