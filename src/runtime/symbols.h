/* Finds things among the libraries that the program has loaded. */
#pragma once

typedef void (*sl_function)(void);

/* The function in any loaded object, privately loaded ones too, or NULL. A definition in the object
 * that contains the address `skip` does not count. */
sl_function sl_find_function(const char *name, const void *skip);

/* The function in a library opened by dlopen, or NULL. */
sl_function sl_function_in(void *library, const char *name);

/* A handle to the loaded library whose path contains `name`, or NULL. Never touches the disk. */
void *sl_loaded_library(const char *name);
