// Linked into the libraries that programs load. In a container image, a program's glibc may be older than the one
// that the library was built on, so the library has its own copies of what only a recent glibc offers.
// No header is included, since glibc's own would declare these names differently.
extern "C" {

void* dlsym(void*, const char*);
long strtol(const char*, char**, int);
unsigned long strtoul(const char*, char**, int);

#pragma GCC visibility push(hidden)

/** From 2.32. Zero is always a safe answer. */
char __libc_single_threaded = 0;

/** From 2.35. The unwinder calls it, so with an older glibc an exception within the library ends the program. */
int _dl_find_object(void* address, void* result) {
  auto* real = reinterpret_cast<int (*)(void*, void*)>(dlsym(nullptr, "_dl_find_object"));
  return real ? real(address, result) : -1;
}

/** From 2.38, whose headers give the old functions these names. */
long __isoc23_strtol(const char* text, char** end, int base) { return strtol(text, end, base); }
long __isoc23_strtoll(const char* text, char** end, int base) { return strtol(text, end, base); }
unsigned long __isoc23_strtoul(const char* text, char** end, int base) { return strtoul(text, end, base); }
unsigned long __isoc23_strtoull(const char* text, char** end, int base) { return strtoul(text, end, base); }

#pragma GCC visibility pop
}
