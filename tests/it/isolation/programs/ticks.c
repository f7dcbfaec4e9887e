// Opens a file again and again while a timer's handler runs, which has no SA_RESTART.
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static void tick(int number) { (void)number; }

int main(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int round = 0; round < 5000; round++) {
        FILE *log = fopen("log", "a");
        if (!log) return 1;
        fclose(log);
    }
    puts("ok");
}
