#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

int main() {
    char word[16];
    std::thread([&] {
        std::string path = std::string(std::getenv("TMPDIR")) + "/note";
        if (!std::fopen(path.c_str(), "w") || !std::fgets(word, 16, std::fopen("/dev/stdin", "r")))
            std::abort();
    }).join();
    std::fputs(word, stdout);
}
