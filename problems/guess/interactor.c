/* Called as `interactor INPUT ANSWER FEEDBACK_DIR/`. Exit 42 accepts, and 43 rejects. */
#include <stdio.h>

static int reject(const char *feedback_dir, const char *message) {
    char path[4096];
    snprintf(path, sizeof path, "%steammessage.txt", feedback_dir);
    FILE *file = fopen(path, "w");
    if (!file) return 1;
    fputs(message, file);
    return fclose(file) == 0 ? 43 : 1;
}

int main(int argc, char **argv) {
    int secret, guess;
    FILE *input = argc >= 4 ? fopen(argv[1], "r") : NULL;
    if (!input || fscanf(input, "%d", &secret) != 1) return 1;
    fclose(input);
    for (int turn = 0; turn < 10; turn++) {
        if (scanf("%9d", &guess) != 1) return reject(argv[3], "expected a guess, as a whole number");
        puts(guess < secret ? "higher" : guess > secret ? "lower" : "correct");
        fflush(stdout);
        if (guess == secret) return 42;
    }
    return reject(argv[3], "the number was not found in 10 guesses");
}
