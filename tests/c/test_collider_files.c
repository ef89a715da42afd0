/* Tests the public call that writes a collider's files. */
#include <dunnage/collider_files.h>
#include <dunnage/mesh_file.h>

#include "support_allocator.h"
#include "support_check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct fixture {
    char scratch[32], folder[48];
    dn_mesh_file *file;
    const dn_mesh *mesh;
    dn_collider *collider;
} fixture;

static int set_up(void **state)
{
    static const char path[] = DN_TEST_DATA "/awkward/overlapping_parts.obj";
    fixture *self = *state = calloc(1, sizeof *self);
    snprintf(self->scratch, sizeof self->scratch, "/tmp/dunnage-XXXXXX");
    assert_non_null(mkdtemp(self->scratch));
    snprintf(self->folder, sizeof self->folder, "%s/out", self->scratch);
    assert_int_equal(dn_mesh_file_read(path, NULL, NULL, &self->file, NULL), DN_OK);
    assert_int_equal(dn_collider_read(path, NULL, NULL, &self->collider, NULL), DN_OK);
    dn_mesh_file_info info = {.size = sizeof info};
    dn_mesh_file_get_info(self->file, &info);
    self->mesh = info.mesh;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static int tear_down(void **state)
{
    fixture *self = *state;
    int failed = nftw(self->scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    dn_collider_destroy(self->collider);
    dn_mesh_file_destroy(self->file);
    free(self);
    return failed;
}

static void assert_urdf_holds(const fixture *self, const char *part)
{
    char path[64], text[4096] = "";
    snprintf(path, sizeof path, "%s/model.urdf", self->folder);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    assert_non_null(strstr(text, part));
}

static void writes_the_name_and_mass_given(void **state)
{
    const fixture *self = *state;
    dn_write_def def;
    dn_write_def_init(&def, sizeof def);
    def.name = "tray";
    def.mass = 0.25;
    assert_int_equal(dn_collider_write(self->collider, self->mesh, self->folder, &def, NULL, NULL), DN_OK);
    assert_urdf_holds(self, "<robot name=\"tray\"");
    assert_urdf_holds(self, "<mass value=\"0.25\"/>");
    assert_urdf_holds(self, "hulls/hull_002.obj");
}

static void refuses_a_density_out_of_range(void **state)
{
    const fixture *self = *state;
    dn_write_def def;
    dn_write_def_init(&def, sizeof def);
    def.density = 0;
    dn_error error;
    assert_int_equal(dn_collider_write(self->collider, self->mesh, self->folder, &def, NULL, &error),
                     DN_INVALID_INPUT);
    assert_non_null(strstr(error.message, "density"));
}

static bool count_down(const char *stage, double fraction, void *user)
{
    (void)stage;
    (void)fraction;
    return (*(int *)user)-- > 0;
}

static void a_cancellation_at_any_point_leaves_nothing(void **state)
{
    const fixture *self = *state;
    dn_run_def run;
    dn_run_def_init(&run, sizeof run);
    run.progress = count_down;
    for (int allowed = 0;; allowed++) {
        int left = allowed;
        run.progress_user = &left;
        dn_status status = dn_collider_write(self->collider, self->mesh, self->folder, NULL, &run, NULL);
        if (status == DN_OK) {
            assert_true(allowed > 0);
            return;
        }
        assert_int_equal(status, DN_CANCELLED);
        assert_int_not_equal(access(self->folder, F_OK), 0);
    }
}

static dn_status write_with(const dn_run_def *run, void *argument)
{
    const fixture *self = argument;
    return dn_collider_write(self->collider, self->mesh, self->folder, NULL, run, NULL);
}

static void survives_allocation_failures(void **state)
{
    assert_survives_allocation_failures(write_with, *state);
    assert_urdf_holds(*state, "</robot>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(writes_the_name_and_mass_given, set_up, tear_down),
        cmocka_unit_test_setup_teardown(refuses_a_density_out_of_range, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_cancellation_at_any_point_leaves_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(survives_allocation_failures, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
