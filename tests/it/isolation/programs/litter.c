/* Leaves files, a process and shared memory behind, or looks for them. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
    char word[32], temporary[4096];
    snprintf(temporary, sizeof temporary, "%s/left", getenv("TMPDIR"));
    /* The host's /dev/shm and keys are left alone: only the private view has /judge. */
    int private = access("/judge/work", F_OK) == 0;
    const char *files[] = {"left", temporary, "OUTSIDE", private ? "/dev/shm/left" : "left"};
    int found = scanf("%*d-%31s", word) != 1;

    if (!strcmp(word, "look")) {
        for (int i = 0; i < 4; i++) found |= access(files[i], F_OK) == 0;
        found |= private && shmget(7, 0, 0) >= 0;
        found |= access("locked", F_OK) == 0 || mkdir("fresh", 0700) != 0;
    } else if (!strcmp(word, "dig")) {
        for (int i = 0; i < 1200 && mkdir("locked", 0700) == 0; i++) found |= chdir("locked");
    } else {
        int ready[2];
        for (int i = 0; i < 4; i++) close(creat(files[i], 0644));
        if (private) shmget(7, 4096, IPC_CREAT | 0600);
        mkdir("locked", 0700), creat("locked/file", 0), chmod("locked", 0), chmod(".", 0);
        found |= pipe(ready);
        /* It leaves the session, and keeps the output open. */
        if (!fork()) {
            setsid(), dup2(ready[1], 9);
            execl("/bin/sh", "sh", "-c", "echo >&9; sleep 100; :", "TAG", NULL);
        }
        found |= read(ready[0], word, 1) != 1;
    }
    puts(found ? "found" : "ok");
}
