#include <stdio.h>
#include <stdlib.h>

static int reverse(FILE *from, FILE *to) {
    char *line = NULL;
    size_t size = 0;
    int count = 0;
    if (getline(&line, &size, from) > 0) {
        count = 1 + reverse(from, to);
        fputs(line, to);
    }
    free(line);
    return count;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    FILE *from = fopen(argv[1], "r");
    FILE *to = from ? fopen(argv[2], "w") : NULL;
    if (!to) return 1;
    printf("%d\n", reverse(from, to));
    fclose(from);
    return fclose(to) != 0;
}
