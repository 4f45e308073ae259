#include "backend/server/connect.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "backend/driver.h"
#include "backend/modules.h"
#include "backend/server/protocol.h"
#include "runtime/hash.h"

/* Another rank may have taken the name, and not listen yet. */
enum { MOST_TRIES = 100, MICROSECONDS_BETWEEN_TRIES = 1000 };

/* Ranks share a server if they are of one user and job, and would load the same CUDA for the same
 * GPUs. The name is abstract, so it needs no folder and goes with the server. */
static struct sockaddr_un address_of(const struct stat *program) {
  static const char *const variables[] = {"PMIX_NAMESPACE", "SLURM_JOB_ID", "SLURM_STEP_ID",
                                          "PBS_JOBID",      "LSB_JOBID",    "LD_LIBRARY_PATH"};
  uint64_t hash = sl_hash_word(sl_gpu_visibility(), geteuid());
  hash = sl_hash_word(sl_hash_word(hash, program->st_ino), (uint64_t)program->st_mtime);
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char *value = getenv(variables[i]);
    if (value) hash = sl_hash(hash, value, strlen(value) + 1);
  }
  struct sockaddr_un address = {AF_UNIX, ""};
  snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "scalift-%016" PRIx64, hash);
  return address;
}

/* The server's own calls must not come back to a shim. */
static char **environment_without_preloads(void) {
  size_t count = 0;
  while (environ[count]) count++;
  char **kept = calloc(count + 1, sizeof *kept), **next = kept;
  for (size_t i = 0; i < count && kept; i++) {
    if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0) *next++ = environ[i];
  }
  return kept;
}

/* The launcher would wait for a server that kept the rank's output open. What is started here ends
 * at once, and leaves its own child as the server. */
static bool spawn(char *path, int listener) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, listener, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  char **variables = environment_without_preloads();
  pid_t child;
  bool is_started =
      variables && posix_spawn(&child, path, &files, NULL, (char *[]){path, NULL}, variables) == 0;
  free(variables);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  while (is_started && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return is_started && status == 0;
}

static int new_socket(void) { return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0); }

int sl_connect_to_server(void) {
  char path[SL_MODULE_PATH_BYTES];
  struct stat program;
  sl_path_beside_core("scalift-server", path);
  if (stat(path, &program) != 0) return -1;
  struct sockaddr_un address = address_of(&program);
  const struct sockaddr *name = (const struct sockaddr *)&address;
  int mine = new_socket();
  for (int tries = 0; mine >= 0 && tries < MOST_TRIES; tries++) {
    /* Only one rank can bind the name. It connects first, so the server never starts idle. */
    int listener = new_socket();
    bool is_first = bind(listener, name, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0;
    bool is_connected = connect(mine, name, sizeof address) == 0;
    bool is_served =
        is_connected && (is_first ? spawn(path, listener) : sl_trusted_peer(mine) >= 0);
    close(listener);
    if (is_served) return mine;
    if (is_connected) break;
    usleep(MICROSECONDS_BETWEEN_TRIES);
  }
  close(mine);
  return -1;
}
