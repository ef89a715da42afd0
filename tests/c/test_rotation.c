/* Tests principal axes, and the quaternion of a rotation matrix. */
#include "support_check.h"

#include "core/math/quat.h"

/* Steps of 45 degrees reach half turns, and each order of the axes. */
static quat rotation_at(int index)
{
    int roll = index % 8, pitch = index / 8 % 8, yaw = index / 64;
    return q_from_degrees(v3(45 * roll, 45 * pitch, 45 * yaw));
}

static void a_matrix_gives_its_quaternion_back(void **state)
{
    (void)state;
    for (int i = 0; i < 512; i++) {
        mat3 axes = q_axes(rotation_at(i));
        assert_true(q_angle_between(q_from_axes(&axes), rotation_at(i)) < 1e-14);
    }
}

static void the_principal_axes_of_a_box_are_its_own_and_right_handed(void **state)
{
    (void)state;
    for (int i = 0; i < 1024; i++) {
        mat3 box = q_axes(rotation_at(i / 2));
        vec3 corners[8]; /* every other box is flat */
        for (int k = 0; k < 8; k++)
            corners[k] = m3_mul(&box, v3(k & 1 ? 3 : 0, k & 2 ? 2 : 0, k & 4 ? i % 2 : 0));
        mat3 axes = dn_principal_axes(corners, 8);
        for (int k = 0; k < 3; k++)
            assert_true(v3_length(v3_cross(axes.axis[k], box.axis[k])) < 1e-10);
        assert_true(fabs(v3_dot(v3_cross(axes.axis[0], axes.axis[1]), axes.axis[2]) - 1) < 1e-14);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_gives_its_quaternion_back),
        cmocka_unit_test(the_principal_axes_of_a_box_are_its_own_and_right_handed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
