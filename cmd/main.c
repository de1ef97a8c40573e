#include <stdio.h>

int main(void)
{
    puts("sweepdiff " SWEEPDIFF_VERSION);
    return 0;
}
