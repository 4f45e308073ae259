/* Batches of products, on one rank. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"

enum { ITEMS = 12, MOST = 150, ROOM = (MOST + 1) * MOST };
static int m[ITEMS] = {0, 5, 5, 1, 64, 65, 150, 3, 17, 16, 70, 2};
static int n[ITEMS] = {4, 0, 7, 1, 64, 3, 130, 140, 16, 17, 66, 2};
static int k[ITEMS] = {3, 3, 0, 1, 16, 17, 20, 5, 150, 1, 33, 2};
static int p[ITEMS] = {2, 2, 2, 0, 65, 1, 9, 70, 3, 64, 5, 2};

/* One matrix per item, read as op(M). Each has a spare row, which holds NaN. */
typedef struct {
  char type, op;
  char *arrays, *lent;
  void *addresses[ITEMS];
  int ld[ITEMS];
  scalift_batch api;
} list;

static size_t bytes_of_list(const list *L) { return (size_t)ITEMS * ROOM * size_of(L->type); }

static size_t place_of(const list *L, int item, int i, int j) {
  return (size_t)item * ROOM + (L->op == 'N' ? i + j * L->ld[item] : j + i * L->ld[item]);
}

static double complex at(const list *L, int item, int i, int j) {
  double complex x = load(L->type, L->arrays, place_of(L, item, i, j));
  return L->op == 'C' ? conj(x) : x;
}

static list new_list(const setting *s, char op, const int *rows, const int *cols, bool unread) {
  static uint64_t drawn;
  list L = {.type = s->type, .op = op};
  L.arrays = memset(zeroed(bytes_of_list(&L), 1), 0xff, bytes_of_list(&L));
  for (int item = 0; item < ITEMS; item++) {
    L.ld[item] = (op == 'N' ? rows : cols)[item] + 1;
    for (int e = 0; e < rows[item] * cols[item] && !unread; e++) {
      uint64_t bits = scramble(drawn++);
      store(s->type, L.arrays, place_of(&L, item, e % rows[item], e / rows[item]),
            CMPLX((double)(bits % 9) - 4, (double)(bits / 9 % 3) - 1));
    }
  }
  L.lent = lend(s, L.arrays, bytes_of_list(&L));
  return L;
}

/* The list must stay where it is. */
static scalift_batch api_of(const setting *s, list *L) {
  for (int item = 0; item < ITEMS; item++)
    L->addresses[item] = L->lent + (size_t)item * ROOM * size_of(s->type);
  return L->api = (scalift_batch){lend(s, L->addresses, sizeof L->addresses),
                                  lend(s, L->ld, sizeof L->ld)};
}

static void end_list(const setting *s, list *L) {
  take_back(s, L->arrays, L->lent, bytes_of_list(L));
  take_back(s, L->addresses, (void *)L->api.data, sizeof L->addresses);
  take_back(s, L->ld, (void *)L->api.ld, sizeof L->ld);
}

/* The entries are small whole numbers, so every sum is exact. */
static void multiply(double complex alpha, const list *A, const list *B, double beta, list *C,
                     const int *const sizes[3]) {
  for (int item = 0; item < ITEMS; item++) {
    for (int e = 0; e < sizes[0][item] * sizes[1][item]; e++) {
      int i = e % sizes[0][item], j = e / sizes[0][item];
      double complex total = 0;
      for (int l = 0; l < sizes[2][item]; l++) total += at(A, item, i, l) * at(B, item, l, j);
      store(C->type, C->arrays, place_of(C, item, i, j),
            alpha * total + (beta ? beta * at(C, item, i, j) : 0));
    }
  }
}

static list copy_of(list L) {
  L.arrays = memcpy(zeroed(bytes_of_list(&L), 1), L.arrays, bytes_of_list(&L));
  return L;
}

static bool have_equal_numbers(const list *A, const list *B) {
  bool equal = true;
  for (size_t e = 0; e < (size_t)ITEMS * ROOM; e++) {
    double complex a = load(A->type, A->arrays, e), b = load(B->type, B->arrays, e);
    equal &= a == b || (isnan(creal(a)) && isnan(creal(b)));
  }
  return equal;
}

/* With side 0, in one stage. */
static void check_batch(const setting *s, const char ops[4], char side, double beta, int segment) {
  double complex alpha = is_complex(s->type) ? 2 * I : 2;
  const int *t_rows = !side || ops[2] == 'N' ? m : n, *t_cols = t_rows == m ? n : m;
  const int *rows = side == 'R' ? p : t_rows, *cols = side == 'L' ? p : t_cols;
  list A = new_list(s, ops[0], m, k, false), B = new_list(s, ops[1], k, n, false),
       C = new_list(s, 'N', rows, cols, beta == 0);
  list X = new_list(s, ops[3], side == 'R' ? p : t_cols, side == 'R' ? t_rows : p, false);
  list expected = copy_of(C), T = new_list(&(setting){.type = s->type}, 'N', m, n, true);
  multiply(alpha, &A, &B, side ? 0 : beta, side ? &T : &expected, (const int *[]){m, n, k});
  T.op = ops[2];
  if (side)
    multiply(-1, side == 'R' ? &X : &T, side == 'R' ? &T : &X, beta, &expected,
             (const int *[]){rows, cols, side == 'R' ? t_rows : t_cols});

  int *sizes[] = {m, n, k, p}, *lent[4];
  for (int i = 0; i < 4; i++) lent[i] = lend(s, sizes[i], sizeof m);
  scalift_batch a = api_of(s, &A), b = api_of(s, &B), c = api_of(s, &C), x = api_of(s, &X);
  OK(side ? scalift_gemm2_batched(api_type(s->type), ITEMS, ops[0], ops[1], lent[0], lent[1],
                                  lent[2], alpha, a, b, side, ops[2], ops[3], lent[3], -1, x, beta,
                                  c, segment)
          : scalift_gemm_batched(api_type(s->type), ITEMS, ops[0], ops[1], lent[0], lent[1],
                                 lent[2], alpha, a, b, beta, c));
  for (int i = 0; i < 4; i++) take_back(s, sizes[i], lent[i], sizeof m);
  list *lists[] = {&A, &B, &C, &X, &T, &expected};
  for (int i = 0; i < 4; i++) end_list(s, lists[i]);
  EXPECT(have_equal_numbers(&C, &expected));
  for (int i = 0; i < 6; i++) free(lists[i]->arrays);
}

SCENARIO(the_api_multiplies_batches) {
  for (int i = 0; i < 8; i++) {
    setting s = {.grid = scalift_local_grid(), .type = "sdcz"[i % 4], .on_device = i / 4};
    for (int ops = 0; ops < 9; ops++) {
      const char letters[] = {"NTC"[ops % 3], "NTC"[ops / 3], "NTC"[ops / 3], "NTC"[(ops + 1) % 3]};
      check_batch(&s, letters, 0, ops % 2 * 3, 0);
      check_batch(&s, letters, "LR"[(ops + i) % 2], ops % 4 ? -1 : 0, ops % 3 * 2);
    }
  }
}

SCENARIO(a_batch_names_the_item_that_is_wrong) {
  double x[] = {2, 3};
  void *addresses[] = {&x[0], &x[1]};
  const int ones[] = {1, 1}, one_and_two[] = {1, 2}, negative[] = {1, -1};
  scalift_batch X = {addresses, ones};
  EXPECT_INVALID(
      scalift_gemm_batched(SCALIFT_DOUBLE, 2, 'N', 'N', one_and_two, ones, ones, 1, X, X, 0, X),
      "A of item 2 needs a leading");
  EXPECT_INVALID(
      scalift_gemm_batched(SCALIFT_DOUBLE, 2, 'N', 'N', ones, ones, negative, 1, X, X, 0, X),
      "k of item 2");
  EXPECT_INVALID(scalift_gemm_batched(SCALIFT_DOUBLE, 2, 'N', 'N', ones, NULL, ones, 1, X, X, 0, X),
                 "n must not be NULL");
  EXPECT_INVALID(scalift_gemm_batched(SCALIFT_DOUBLE, 2, 'N', 'N', ones, ones, ones, 1, X,
                                      (scalift_batch){(void *[]){x, NULL}, ones}, 0, X),
                 "B of item 2 must not be NULL");
  OK(scalift_gemm_batched(SCALIFT_DOUBLE, 0, 'N', 'N', NULL, NULL, NULL, 1, X, X, 0, X));
  EXPECT(x[0] == 2 && x[1] == 3);
}
