#include "backend/host/vector.h"

#include <string.h>

#define SPECIALIZED static inline __attribute__((always_inline))

/* A factor of 1 is not multiplied by, which would turn an infinite complex number into NaN. */
SPECIALIZED sl_scalar times(sl_type type, sl_scalar factor, sl_scalar x) {
  if (!sl_is_complex(type)) return (sl_scalar){factor.re * x.re, 0};
  if (sl_is_one(factor)) return x;
  return (sl_scalar){factor.re * x.re - factor.im * x.im, factor.re * x.im + factor.im * x.re};
}

SPECIALIZED void update_as(sl_type type, sl_vector_update u, int64_t count, const char *x,
                           char *y) {
  bool reads_x = !sl_is_zero(u.alpha), reads_y = !sl_is_zero(u.beta);
  for (int64_t i = 0; i < count; i++) {
    sl_scalar sum = reads_x ? sl_element(type, x, i * u.x_step) : SL_ZERO;
    sum = times(type, u.alpha, u.conjugate ? sl_conjugate(sum) : sum);
    if (reads_y) {
      sl_scalar old = times(type, u.beta, sl_element(type, y, i * u.y_step));
      sum = (sl_scalar){sum.re + old.re, sum.im + old.im};
    }
    sl_set_element(type, y, i * u.y_step, sum);
  }
}

SPECIALIZED void update_any(sl_vector_update u, int64_t count, const char *x, char *y) {
  switch (u.type) {
    case SL_FLOAT: update_as(SL_FLOAT, u, count, x, y); break;
    case SL_DOUBLE: update_as(SL_DOUBLE, u, count, x, y); break;
    case SL_COMPLEX_FLOAT: update_as(SL_COMPLEX_FLOAT, u, count, x, y); break;
    default: update_as(SL_COMPLEX_DOUBLE, u, count, x, y); break;
  }
}

void sl_update_vector(const sl_vector_update *u, int64_t count, const char *x, char *y) {
  if (sl_is_plain_copy(u)) {
    memmove(y, x, (size_t)(count * sl_size_of(u->type)));
  } else if (u->x_step == 1 && u->y_step == 1) { /* Constant steps let the compiler vectorize. */
    update_any((sl_vector_update){u->type, u->alpha, u->beta, u->conjugate, 1, 1}, count, x, y);
  } else {
    update_any(*u, count, x, y);
  }
}
