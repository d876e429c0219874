// Preloaded into a program, it keeps what a power loss would be sure to leave: for each file that is synced, a copy in
// the folder SYNCED_COPIES. With IGNORE_SYNCS_OF, it is a disk that lies about the files that have that ending.
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int endsWith(const char* text, const char* ending) {
  return strlen(text) >= strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

int fsync(int file) {
  char link[64], path[PATH_MAX] = "", draft[2 * PATH_MAX], copy[2 * PATH_MAX];
  struct stat status;
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (fstat(file, &status) != 0 || readlink(link, path, sizeof path - 1) < 0) abort();
  const char* ignored = getenv("IGNORE_SYNCS_OF");
  if (!S_ISREG(status.st_mode) || (ignored != NULL && endsWith(path, ignored))) return 0;

  snprintf(copy, sizeof copy, "%s%s", getenv("SYNCED_COPIES"), strrchr(path, '/'));
  snprintf(draft, sizeof draft, "%s%s.draft", getenv("SYNCED_COPIES"), strrchr(path, '/'));
  const int out = open(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  off_t done = 0;
  while (sendfile(out, file, &done, 1 << 30) > 0) {
  }
  if (done < status.st_size || close(out) != 0 || rename(draft, copy) != 0) abort();
  return 0;
}

int fdatasync(int file) { return fsync(file); }
