/* Frees the array, but not the lines in it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char buffer[4096], **lines = NULL;
    int count = 0;
    if (argc != 3) return 2;
    FILE *in = fopen(argv[1], "r");
    if (!in) return 1;
    while (fgets(buffer, sizeof buffer, in)) {
        lines = realloc(lines, (count + 1) * sizeof *lines);
        lines[count++] = strdup(buffer);
    }
    FILE *out = fopen(argv[2], "w");
    for (int i = count - 1; i >= 0; i--) fputs(lines[i], out);
    printf("%d\n", count);
    free(lines);
    fclose(in);
    fclose(out);
    return 0;
}
