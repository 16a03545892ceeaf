/* Zig's headers for macOS lack this one. The declarations are those of Apple's manual pages. */
#include <sys/types.h>

ssize_t getxattr(const char *path, const char *name, void *value, size_t size, u_int32_t position,
                 int options);
int fsetxattr(int fd, const char *name, const void *value, size_t size, u_int32_t position,
              int options);
ssize_t listxattr(const char *path, char *names, size_t size, int options);
