/* Keeps a file open as most Windows programs do, so that it can't be replaced, until input ends. */
#include <stdio.h>

int main(int count, char **args) {
    if (count != 2 || !fopen(args[1], "r")) return 1;
    puts("open");
    fflush(stdout);
    getchar();
    return 0;
}
