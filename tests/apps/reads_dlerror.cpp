// Uses the allocator's rarer functions for the first time while the dynamic linker has an error.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

int main() {
  if (dlopen("libno-such-library.so", RTLD_NOW)) return 2;
  void* block = nullptr;
  if (posix_memalign(&block, 64, 64) != 0) return 2;
  const char* error = dlerror();
  std::printf("%s %d\n", error ? error : "no error", block ? 1 : 0);
  std::free(block);
}
