/* Tests the text writer and its number formatting. */
#include "formats/text/writer.h"
#include "support_check.h"

#include <math.h>
#include <stdio.h>

static void assert_prints_as_printf(double value)
{
    for (int digits = 1; digits <= 17; digits += 2) {
        char ours[DN_REAL_TEXT_SIZE + 1], theirs[DN_REAL_TEXT_SIZE];
        ours[dn_format_real(ours, value, digits)] = '\0';
        snprintf(theirs, sizeof theirs, "%.*g", digits, value);
        assert_string_equal(ours, theirs);
    }
}

static void numbers_of_every_size_print_as_printf(void **state)
{
    (void)state;
    for (int i = 1; i < 20000; i++) {
        double value = sin(i) * pow(10, i % 26 - 8);
        assert_prints_as_printf(value);
        assert_prints_as_printf((float)value);
    }
}

static void ties_and_carries_print_as_printf(void **state)
{
    (void)state;
    for (int i = 1; i < 5000; i++) {
        assert_prints_as_printf(i / 4096.0);
        assert_prints_as_printf(i / 10000.0);
    }
    for (int exponent = -6; exponent < 18; exponent++) {
        double power = pow(10, exponent);
        assert_prints_as_printf(power);
        assert_prints_as_printf(nextafter(power, 0));
        assert_prints_as_printf(nextafter(power, INFINITY));
    }
}

static void zero_has_no_sign(void **state)
{
    (void)state;
    char text[DN_REAL_TEXT_SIZE];
    assert_int_equal(dn_format_real(text, -0.0, 15), 1);
    assert_int_equal(text[0], '0');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_size_print_as_printf),
        cmocka_unit_test(ties_and_carries_print_as_printf),
        cmocka_unit_test(zero_has_no_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
