#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *work(void *word) {
    char path[4096];
    snprintf(path, sizeof path, "%s/XXXXXX", getenv("TMPDIR"));
    if (mkstemp(path) < 0 || fscanf(fopen("/dev/stdin", "r"), "%15s", (char *)word) != 1) abort();
    return NULL;
}

int main(void) {
    char word[16];
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, word) || pthread_join(thread, NULL)) abort();
    fprintf(fopen("/dev/stdout", "w"), "%s\n", word);
}
