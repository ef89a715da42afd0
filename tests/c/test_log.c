/* Tests the reader of measurement logs. */
#include "formats/log/file.h"
#include "support_check.h"
#include "support_context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(items) (sizeof(items) / sizeof *(items))
#define COLUMNS(...) .columns = {(const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})), 0}
#define NO_HINTS ((dn_log_hints){0})
#define assert_near(a, b) assert_true(fabs((a) - (b)) <= 1e-9 * (1e-3 + fabs((double)(b))))

typedef struct reading {
    const char *bytes;
    size_t length;
    off_t padded_to;
    dn_log_hints hints;
    dn_log log;
    dn_texts notes;
    char path[32];
} reading;

static void write_file(reading *self)
{
    snprintf(self->path, sizeof self->path, "/tmp/dunnage-log-XXXXXX");
    int descriptor = mkstemp(self->path);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, self->bytes, self->length), self->length);
    assert_true(!self->padded_to || ftruncate(descriptor, self->padded_to) == 0);
    close(descriptor);
}

static void read_file(dn_context *context, void *argument)
{
    reading *self = argument;
    self->log = dn_log_read(context, self->path, &self->hints, &self->notes);
}

static reading read_bytes(dn_context *context, const char *bytes, size_t length, dn_log_hints hints)
{
    reading self = {.bytes = bytes, .length = length, .hints = hints};
    write_file(&self);
    read_file(context, &self);
    unlink(self.path);
    return self;
}

static reading read_text(dn_context *context, const char *text, dn_log_hints hints)
{
    return read_bytes(context, text, strlen(text), hints);
}

static dn_status try_reading(reading self, dn_error *error)
{
    write_file(&self);
    dn_status status = dn_run(NULL, read_file, &self, error);
    unlink(self.path);
    return status;
}

static void assert_refused(const char *text, dn_log_hints hints, const char *wanted)
{
    dn_error error = {0};
    if (try_reading((reading){.bytes = text, .length = strlen(text), .hints = hints}, &error) == DN_OK ||
        !strstr(error.message, wanted))
        fail_msg("wanted \"%s\", got \"%s\"", wanted, error.message);
}

static bool has_note(reading self, const char *wanted)
{
    for (int i = 0; i < self.notes.count; i++)
        if (strstr(self.notes.items[i], wanted) && strstr(self.notes.items[i], self.path))
            return true;
    return false;
}

static double value_of(dn_log log, dn_channel_kind kind, int index, int row)
{
    for (int i = 0; i < log.channel_count; i++)
        if (log.channels[i].kind == kind && log.channels[i].index == index)
            return log.channels[i].values[row];
    return NAN;
}

static void assert_is_the_sample(dn_log log, const char *text)
{
    if (log.row_count != 2 || log.tool_count != 2 || log.channel_count != 1 || log.is_trace)
        fail_msg("misread: %s", text);
    assert_true(log.times[0] == 0);
    assert_near(log.times[1], 0.25);
    assert_near(log.tool[1].pose.position[0], 1.2345);
    assert_near(value_of(log, DN_CHANNEL_FORCE, 2, 1), -19.5);
}

static void every_dialect_gives_the_same_log(dn_context *context)
{
    static const char *const texts[] = {
        "time [s],x [m],fz [N]\n0,0,1\n0.25,1.2345,-19.5\n",
        "\xEF\xBB\xBFt/ms;x_mm;Fz (N)\r\n1000;0;1\r\n1250;1.234,5;-19,5\r\n",
        "Force Z, kN\tTime\tpos_x [\xB5m]\r0.001\t7\t0\r-0.0195\t7.25\t1 234 500",
        "Rig 2, 5\" cups\nRate,4\nTime,12:00:00\n\nt,X,Fz\ns,cm,N\n0,0,1\n# a "
        "bump\n,,\n0.25,123.45,-19.5\nEnd\n",
        "\"time\",\"x\n[m]\",note,\"Fz\"\n\"0\",\"0\",\"a, \"\"b\"\"\",1\n\"0,25\",\"1,2345\",,\"-19,5\"\n",
        "# t [s]  x [m]  Fz [N] raw\n 0   0  1\n 0.25 1.2345 \xE2\x88\x92"
        "19.5\n",
        "%time,field.pose.position.x,field.twist.linear.x,field.wrench.force.z\n"
        "1675190301134403701,0,9,1\n1675190301384403701,1.2345,9,-19.5\n",
        "header.stamp.sec,header.stamp.nanosec,x,fz\n1675190301,900000000,0,1\n1675190302,150000000,1.2345,-"
        "19.5\n",
        "timestamp,x,fz\n2024-02-29T23:59:59.9Z,0,1\n2024-03-01T01:00:00.15+01:00,1.2345,-19.5\n",
        "time;x;fz\n31.12.2024 23:59:59,9;0;1\n01.01.2025 00:00:00,15;1,2345;-19,5\n",
        "time [s],a.x [m],a.qw,a.qx,a.qy,a.qz,force.z [N]\n1,0,1,0,0,0,1\n1.25,1.2345,1,0,0,0,-19.5\n",
        "t,x_mm_raw,Fz_kN_raw\n0,0,0.001\n0.25,1234.5,-0.0195\n",
        "time,x,fz\n0.25,1.2345,-19.5\n0,0,1\n",
        "time,x,fz\n0,0,\n0,,1\n0.25,1.2345,NaN\ntime,x,fz\n0.25,,-19.5\n0.5,1.3",
    };
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_is_the_sample(read_text(context, texts[i], NO_HINTS).log, texts[i]);
    for (size_t high = 0; high < 2; high++) {
        size_t length = strlen(texts[0]);
        char *wide = DN_NEW(context, char, 2 * length + 2);
        wide[high] = '\xFE';
        wide[1 - high] = '\xFF';
        for (size_t i = 0; i < length; i++)
            wide[3 + 2 * i - high] = texts[0][i];
        assert_is_the_sample(read_bytes(context, wide, 2 * length + 2, NO_HINTS).log, "UTF-16");
    }
}

static void epoch_times_keep_every_digit_and_gaps_are_noted(dn_context *context)
{
    reading got = read_text(
        context, "time,z\n1675190301.000000001,0\n1675190301.010000002,0\n1675190301.02,0\n1675190303,0\n",
        NO_HINTS);
    assert_true(fabs(got.log.times[1] - 0.010000001) < 1e-15);
    assert_true(has_note(got, "1.98 s before line 5"));
}

static void flags_name_flip_and_ignore_columns(dn_context *context)
{
    dn_log_hints hints = {
        COLUMNS("time=1[ms]", "fz=-Load Cell[lbf]", "cup3=P3[kPa abs]", "ignore=fx", "fz=Other"),
        .atmosphere = "1000 hPa"};
    reading got = read_text(context, "n,load cell,P3,Fx\n0,1,100,junk\n10,2,40,junk\n", hints);
    assert_int_equal(got.log.channel_count, 2);
    assert_near(got.log.times[1], 0.01);
    assert_near(value_of(got.log, DN_CHANNEL_FORCE, 2, 1), -2 * 0.45359237 * 9.80665);
    assert_near(value_of(got.log, DN_CHANNEL_CUP, 3, 1), 60e3);
    assert_true(has_note(got, "fz=Other names none"));
    hints = (dn_log_hints){COLUMNS("time=1[ms]", "x=2[mm]", "fz=3")};
    assert_is_the_sample(read_text(context, "0,0,1\n250,1234.5,-19.5\n", hints).log, "no header");
}

static void every_pressure_becomes_a_vacuum(dn_context *context)
{
    static const char *const columns[][3] = {{"data", "1018", "418"},      {"p (kPa)", "0", "-60"},
                                             {"vacuum_mbar", "0", "600"},  {"vacuum [bar]", "0", "-0.6"},
                                             {"P1 [kPa] abs", "85", "25"}, {"p_kPa (abs)", "85", "25"},
                                             {"cup0 [barg]", "0", "-0.6"}, {"pressure", "99000", "39000"}};
    for (size_t i = 0; i < COUNT(columns); i++) {
        const char *const *c = columns[i];
        dn_log log =
            read_text(context, dn_format(context, "Time,%s\n0,%s\n0.1,%s\n0.2,%s\n", c[0], c[1], c[1], c[2]),
                      NO_HINTS)
                .log;
        assert_near(value_of(log, DN_CHANNEL_CUP, 0, 0), 0);
        assert_near(value_of(log, DN_CHANNEL_CUP, 0, 2), 60e3);
    }
    reading got = read_text(context, "t,manifold [kPa abs]\n0,40\n0.1,40\n", NO_HINTS);
    assert_near(value_of(got.log, DN_CHANNEL_MANIFOLD, 0, 0), 61325);
    assert_true(has_note(got, "does not start at rest"));
}

static void a_sensors_wrench_moves_to_the_tool(dn_context *context)
{
    dn_log_hints hints = {.sensor = "0,0,50mm,0,0,90"};
    dn_log log = read_text(context, "t,Fx,Fy,Fz,Mx,My,Mz\n0,10,0,-3,2,0,1\n0.1,0,0,0,0,0,0\n", hints).log;
    const double wanted[6] = {0, 10, -3, -0.5, 2, 1};
    for (int i = 0; i < 6; i++)
        assert_near(value_of(log, i < 3 ? DN_CHANNEL_FORCE : DN_CHANNEL_TORQUE, i % 3, 0), wanted[i]);
    log = read_text(context, "t,Fz,Mx\n0,1,2\n0.1,1,2\n", hints).log;
    assert_int_equal(log.channel_count, 1);
}

static void every_form_of_a_turn_agrees(dn_context *context)
{
    static const char *const forms[][2] = {
        {"orientation.x,orientation.y,orientation.z,orientation.w", "0.5,0.5,0.5,0.5"},
        {"roll_deg,pitch_deg,yaw_deg", "90,0,90"},
        {"a,b,c", "69.2820323028,69.2820323028,69.2820323028"}};
    dn_log_hints hints = {COLUMNS("rx=a[deg]", "ry=b[deg]", "rz=c[deg]")};
    for (size_t i = 0; i < COUNT(forms); i++) {
        dn_log log = read_text(context,
                               dn_format(context, "t,x,y,z,%s\n0,1,2,3,%s\n0.1,,,,%s\n", forms[i][0],
                                         forms[i][1], forms[i][1]),
                               hints)
                         .log;
        assert_true(log.has_tool_turn && log.tool_count == 1);
        for (int part = 0; part < 4; part++)
            assert_near(log.tool[0].pose.orientation[part], 0.5);
    }
}

static void a_trace_gives_the_named_objects(dn_context *context)
{
    const char *text =
        "b.holding [-];\"'=a;\"\"1.holding [-]\";time [s];\"'=a;\"\"1.valve [-]\";b.z [m];\"'=a;\"\"1.z "
        "[m]\";"
        "\"'=a;\"\"1.cup1.pressure [Pa]\";k.x [m];k.y [m];k.z [m];k.deflection [m];box.x [m];box.deflection "
        "[m]\n"
        "4;4,1;0,1;1;9;0,5;-500;1;2;3;0;7;0\n4;0;0,2;1;9;0,5;0;1;2;3;0;7;0\n4;2;0,24;1;9;0,5;0;1;2;3;0;7;0\n"
        "4;0,02;0,3;0,98;9;0,5;0;1;2;3;0;7;0\n4;1;0,4;1;9;0,5;0;1;2;3;0;7;0\n";
    dn_log log = read_text(context, text, (dn_log_hints){.gripper = "=a;\"1", .carton = "k"}).log;
    assert_true(log.is_trace && log.has_outcome && log.times[0] == 0.1 && log.lost_at == 0.3);
    assert_true(log.tool[0].pose.position[2] == 0.5 && log.carton[0].pose.position[0] == 1 &&
                !log.has_carton_turn);
    assert_near(value_of(log, DN_CHANNEL_CUP, 1, 0), 500);
    log = read_text(context, text, (dn_log_hints){.gripper = "b"}).log;
    assert_true(log.has_outcome && isinf(log.lost_at) && log.channel_count == 0 && log.carton_count == 0);
    assert_refused(text, NO_HINTS, "several grippers");
}

static void outcomes_come_from_columns_and_titles(dn_context *context)
{
    static const struct {
        const char *text;
        double lost_at;
    } cases[] = {{"t,grasp\n5,false\n5.5,TRUE\n6,false\n", 1},
                 {"t,lost\n0,0\n0.5,1\n0.51,0\n", 0.5},
                 {"t,held,valve\n0,1,on\n0.5,0,off\n", INFINITY},
                 {"t,held\n0,0\n0.5,0\n", NAN},
                 {"# held: no\nt,z\n0,0\n0.5,0\n", NAN},
                 {"held;yes\nt;z\n0;0\n0,5;0\n", INFINITY},
                 {"# lost_at: 0.25\nt,z\n1675190301,0\n1675190301.5,0\n", 0.25},
                 {"t_ms,z\n1000,0\n1500,0\n# lost_at = 1.25 s\n", 0.25}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        dn_log log = read_text(context, cases[i].text, NO_HINTS).log;
        assert_true(log.has_outcome);
        assert_true(isnan(cases[i].lost_at) ? isnan(log.lost_at) : log.lost_at == cases[i].lost_at);
    }
}

static void doubt_and_damage_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "empty"},
        {"t,fz\n0,1\n0.1,oops\n0.2,1\n", "line 3, column 2 (\"fz\"): \"oops\" is not a number"},
        {"t,fz\n0,1\n#REF!,1\n0.2,1\n", "line 3, column 1"},
        {"t,fz\n0,1\n0,1,2,5\n0,2,3,5\n", "semicolons"},
        {"t,fx,fz\n0,1,1\n0.1,1\n0.2,1,1\n", "line 3 has 2 cells"},
        {"t\tfz\n0\t1,234\n0.1\t2,345\n", "decimals or thousands"},
        {"t;fz\n0;1,5\n0,1;2.5\n", "decimal point on line 3"},
        {"t,fz\n0,1\n10,1\n", "--column 'time=t[ms]'"},
        {"t,fz\n45429.60428,1\n45429.6043,1\n", "--column 'time=t[days]'"},
        {"t,x\n0,300\n0.1,301\n", "--column 'x=x[mm]'"},
        {"t,yaw\n0,1\n0.1,2\n", "--column 'yaw=yaw[deg]'"},
        {"t,rx [rad]\n0,1\n0.1,2\n", "rotation vector"},
        {"t,p [kPa]\n0,40\n0.1,60\n", "absolute, gauge or a vacuum"},
        {"t,p [kPa gauge]\n0,0\n0.1,-600\n", "line 3"},
        {"t,fz [V]\n0,1\n0.1,1\n", "\"V\" is no unit of fz"},
        {"t,Fz,force_z\n0,1,1\n0.1,1,1\n", "could each be fz"},
        {"t,qx,qy,qz\n0,0,0,0\n0.1,0,0,0\n", "lacks qw"},
        {"t,fz\n0,1\n0.5,1\n0.1,1\n", "goes back"},
        {"a,fz\n0,1\n0.1,1\n", "no column is known as the time"},
        {"# lost_at: 9\nt,z\n0,0\n0.5,0\n", "within the log"},
        {"# held: yes\nt,held\n0,1\n0.5,0\n", "line 1 says"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(cases[i][0], NO_HINTS, cases[i][1]);
    const char *good = "t,fz\n0,1\n0.1,1\n";
    assert_refused(good, (dn_log_hints){COLUMNS("force=2")}, "no such channel");
    assert_refused(good, (dn_log_hints){.sensor = "0,0,35"}, "--sensor");
    assert_refused(good, (dn_log_hints){.atmosphere = "1013"}, "--atmosphere");
}

static void limits_are_kept(dn_context *context)
{
    dn_error error;
    assert_int_equal(try_reading((reading){.bytes = "", .padded_to = (1 << 28) + 1}, &error),
                     DN_LIMIT_EXCEEDED);
    char *text = memset(DN_NEW(context, char, 2000001), '\n', 2000001);
    assert_int_equal(try_reading((reading){.bytes = text, .length = 2000001}, &error), DN_LIMIT_EXCEEDED);
    memset(text, ',', 20000);
    text[0] = 't';
    assert_int_equal(try_reading((reading){.bytes = text, .length = 20000}, &error), DN_LIMIT_EXCEEDED);
}

static void read_and_check(dn_context *context, void *argument)
{
    read_file(context, argument);
    const dn_log *log = &((reading *)argument)->log;
    for (int i = 1; i < log->row_count; i++)
        assert_true(log->times[i] > log->times[i - 1]);
    for (int i = 0; i < log->tool_count; i++)
        assert_true(isfinite(log->tool[i].pose.position[0]) && isfinite(log->tool[i].pose.orientation[0]));
}

static void damaged_logs_are_read_or_refused(void **state)
{
    (void)state;
    static const char clean[] =
        "# lost_at: 0.2 s\ntime,a.x [mm],yaw_deg,\"a.fz\",a.cup0.pressure (kPa),a.holding\ns,,,N,,\n"
        "12:00:00.1,1,2,3,0,1\n12:00:00.2,1,2,\"1,234.5\",-5,true\n12:00:00.4,1,2,3e2,-60,0\n";
    static const char damage[] = ",;\t \"\n\r#.:-+e09[]()'\xC2\xFF";
    uint64_t seed = 1;
    int read = 0;
    for (int trial = 0; trial < 2000; trial++) {
        char text[sizeof clean];
        memcpy(text, clean, sizeof clean);
        for (int hits = 0; hits <= trial % 4; hits++) {
            seed = seed * 6364136223846793005u + 1442695040888963407u;
            text[(seed >> 33) % sizeof text] = damage[(seed >> 50) % (sizeof damage - 1)];
        }
        reading self = {.bytes = text, .length = trial % 5 ? sizeof text - 1 : (seed >> 20) % sizeof text};
        dn_error error;
        write_file(&self);
        dn_status status = dn_run(NULL, read_and_check, &self, &error);
        unlink(self.path);
        read += status == DN_OK;
        assert_true(status == DN_OK || (status == DN_INVALID_INPUT && strstr(error.message, self.path)));
    }
    assert_in_range(read, 100, 1900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(every_dialect_gives_the_same_log),
        context_unit_test(epoch_times_keep_every_digit_and_gaps_are_noted),
        context_unit_test(flags_name_flip_and_ignore_columns),
        context_unit_test(every_pressure_becomes_a_vacuum),
        context_unit_test(a_sensors_wrench_moves_to_the_tool),
        context_unit_test(every_form_of_a_turn_agrees),
        context_unit_test(a_trace_gives_the_named_objects),
        context_unit_test(outcomes_come_from_columns_and_titles),
        cmocka_unit_test(doubt_and_damage_are_refused_by_name),
        context_unit_test(limits_are_kept),
        cmocka_unit_test(damaged_logs_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
