/* The device's elementary functions, against the C library's. */
#include "support_check.h"

#include "core/math/random.h"
#include "sim/gpu/device/libc/elementary.h"

#include <float.h>
#include <math.h>

enum {
    SAMPLES = 100000,
    MAX_ULPS = 6
};

static void assert_agrees(double ours, double theirs)
{
    if (!(fabs(ours - theirs) <= MAX_ULPS * DBL_EPSILON * fabs(theirs)))
        fail_msg("%.17g is not %.17g", ours, theirs);
}

/* Of either sign, and spread evenly over the powers of ten. */
static double sample(int index, int which, double least, double most)
{
    uint64_t bits = dn_hash((uint64_t)index * 8 + (uint64_t)which + 1);
    return (bits & 1 ? -least : least) * pow(most / least, (double)(bits >> 11) * 0x1p-53);
}

static void they_are_within_a_few_units_in_the_last_place(void **state)
{
    (void)state;
    for (int i = 0; i < SAMPLES; i++) {
        double angle = sample(i, 0, 1e-9, 1e9), y = sample(i, 1, 1e-9, 10), x = sample(i, 2, 1e-3, 10);
        double power = sample(i, 3, 1e-12, 50), growth = expm1(sample(i, 4, 1e-12, 20));
        assert_agrees(dn_sin(angle), sin(angle));
        assert_agrees(dn_cos(angle), cos(angle));
        assert_agrees(dn_atan2(y, x), atan2(y, x));
        assert_agrees(dn_exp(power), exp(power));
        assert_agrees(dn_expm1(power), expm1(power));
        assert_agrees(dn_log1p(growth), log1p(growth));
    }
}

static void they_are_exact_at_zero(void **state)
{
    (void)state;
    assert_true(dn_sin(0) == 0 && dn_cos(0) == 1 && dn_exp(0) == 1 && dn_expm1(0) == 0 && dn_log1p(0) == 0);
    assert_true(dn_atan2(0, 1) == 0 && dn_atan2(0, 0) == 0 && dn_atan2(1, 0) == atan2(1, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_are_within_a_few_units_in_the_last_place),
                                       cmocka_unit_test(they_are_exact_at_zero)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
