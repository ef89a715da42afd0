#include "formats/log/trace.h"

#include <string.h>

typedef enum owner_kind {
    ANY,    /* a position or an angle, which other logs write the same way */
    POSED,  /* a gripper, a carton or a body */
    PUSHED, /* a gripper or a film */
    GRIPPER,
    CARTON,
    FILM
} owner_kind;

typedef struct trace_column {
    const char *owner; /* NULL if it is no object's */
    owner_kind kind;
    int role; /* if the owner is the gripper */
} trace_column;

static trace_column trace_column_of(dn_context *context, const char *name)
{
    static const struct {
        const char *endings;
        owner_kind kind;
    } kinds[] = {{"x y z roll pitch yaw", ANY},
                 {"qw qx qy qz", POSED},
                 {"fx fy fz tx ty tz", PUSHED},
                 {"valve manifold_vacuum slip holding pressure seal", GRIPPER},
                 {"deflection", CARTON},
                 {"vx vy vz stretch depth contacts iterations pin_fx pin_fy pin_fz", FILM},
                 {"roller_load bonded_area wet_out peel_force", FILM}};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && dot > name && i < sizeof kinds / sizeof *kinds; i++) {
        dn_slice ending = dn_slice_of(dot + 1);
        if (!dn_slice_among(ending, kinds[i].endings))
            continue;
        char *owner = dn_format(context, "%.*s", (int)(dot - name), name), *cup = strrchr(owner, '.');
        int role = dn_slice_is(ending, "holding")           ? DN_ROLE_HELD
                   : dn_slice_is(ending, "manifold_vacuum") ? DN_ROLE_MANIFOLD
                                                            : dn_role_named(ending);
        if (dn_slice_among(ending, "pressure seal")) {
            role = cup ? dn_role_named(dn_slice_of(cup + 1)) : DN_ROLE_NONE;
            if (!cup || role < DN_ROLE_CUP)
                break;
            *cup = 0;
            role = dn_slice_is(ending, "seal") ? DN_ROLE_NONE : role;
        }
        return (trace_column){owner, kinds[i].kind == PUSHED && strstr(owner, ".on.") ? FILM : kinds[i].kind,
                              role};
    }
    return (trace_column){NULL, ANY, DN_ROLE_NONE};
}

typedef struct owners {
    const trace_column *columns;
    const dn_column_class *classes; /* as any other log's columns would have them */
    int count;
} owners;

static bool is_owner(const trace_column *column, const char *name)
{
    return name && column->owner && strcmp(column->owner, name) == 0;
}

/* Returns whether `name` has a column of a kind from `first_kind` to `last_kind`. */
static bool has_column(owners all, const char *name, owner_kind first_kind, owner_kind last_kind)
{
    for (int i = 0; i < all.count; i++)
        if (all.columns[i].kind >= first_kind && all.columns[i].kind <= last_kind &&
            is_owner(&all.columns[i], name))
            return true;
    return false;
}

/* Returns the first owner of a column of that kind besides `taken`, and in `second` another, or NULL. */
static const char *first_owner(owners all, owner_kind kind, const char *taken, const char **second)
{
    const char *first = NULL;
    *second = NULL;
    for (const trace_column *column = all.columns; column < all.columns + all.count && !*second; column++)
        if (column->owner && column->kind == kind && !is_owner(column, taken) && !is_owner(column, first) &&
            (kind >= GRIPPER || !has_column(all, column->owner, CARTON, FILM)))
            *(first ? second : &first) = column->owner;
    return first;
}

static bool is_cartons(dn_column_class classified)
{
    return classified.role >= DN_ROLE_CARTON && classified.role < DN_ROLE_FORCE &&
           !classified.has_unknown_words;
}

/* Returns whether the name is used as `carton` is in carton.qw. */
static bool is_named_as_carton(owners all, const char *name)
{
    for (int i = 0; i < all.count; i++)
        if (is_owner(&all.columns[i], name) && is_cartons(all.classes[i]))
            return true;
    return false;
}

static const char *choose_gripper(const dn_log_table *table, owners all, const dn_log_hints *hints)
{
    if (has_column(all, hints->gripper, ANY, GRIPPER))
        return hints->gripper;
    const char *second, *first = first_owner(all, GRIPPER, NULL, &second);
    if (first && second)
        dn_log_fail(table,
                    "it has several grippers, such as \"%s\" and \"%s\", and none is named as the scene's; "
                    "rename one, or keep only one's columns",
                    dn_log_quote(table->context, dn_slice_of(first)),
                    dn_log_quote(table->context, dn_slice_of(second)));
    if (!first) {
        first = first_owner(all, PUSHED, hints->carton, &second);
        if (!first)
            first = first_owner(all, POSED, hints->carton, &second);
        if (second || !has_column(all, first, ANY, ANY) || is_named_as_carton(all, first))
            return NULL;
    }
    if (hints->gripper)
        dn_log_warn(table, "its \"%s\" is taken as the gripper",
                    dn_log_quote(table->context, dn_slice_of(first)));
    return first;
}

static const char *choose_carton(const dn_log_table *table, owners all, const dn_log_hints *hints,
                                 const char *gripper)
{
    if (has_column(all, hints->carton, ANY, CARTON) && strcmp(hints->carton, gripper) != 0)
        return hints->carton;
    const char *second, *first = first_owner(all, CARTON, gripper, &second);
    if (second)
        dn_log_warn(table, "its cartons are left out: there are several, and none is named as the scene's");
    else if (first && hints->carton)
        dn_log_warn(table, "its \"%s\" is taken as the carton",
                    dn_log_quote(table->context, dn_slice_of(first)));
    return second ? NULL : first;
}

bool dn_find_trace_columns(const dn_log_table *table, const dn_log_hints *hints, dn_column_class *classes,
                           bool *is_settled)
{
    trace_column *columns = DN_NEW(table->context, trace_column, table->column_count);
    for (int i = 0; i < table->column_count; i++)
        columns[i] = trace_column_of(table->context, table->columns[i].name);
    owners all = {columns, classes, table->column_count};
    const char *gripper = choose_gripper(table, all, hints);
    if (!gripper)
        return false;
    const char *carton = choose_carton(table, all, hints, gripper);
    bool is_trace = true;
    for (int i = 0; i < table->column_count; i++) {
        int role = columns[i].role;
        bool is_pose = role >= DN_ROLE_TOOL && role < DN_ROLE_CARTON;
        if (is_owner(&columns[i], carton))
            role = is_pose ? role + DN_POSE_PARTS : DN_ROLE_NONE;
        else if (!is_owner(&columns[i], gripper))
            role = DN_ROLE_NONE;
        if (role != DN_ROLE_NONE || columns[i].kind >= GRIPPER ||
            dn_slice_is(dn_slice_of(table->columns[i].name), "health")) {
            dn_pressure_datum datum = role == DN_ROLE_MANIFOLD ? DN_DATUM_VACUUM : DN_DATUM_UNSTATED;
            classes[i] = (dn_column_class){.role = role, .ambiguity = -1, .datum = datum};
            is_settled[i] = true;
        } else if (columns[i].owner &&
                   (columns[i].kind != ANY || table->columns[i].unit.quantity == DN_QUANTITY_LENGTH)) {
            /* The column is another object's, unless it is a carton's that has lost its deflection. */
            bool is_carton =
                !carton && is_cartons(classes[i]) && !has_column(all, columns[i].owner, GRIPPER, FILM);
            bool is_sensor = columns[i].kind == PUSHED && !has_column(all, gripper, PUSHED, PUSHED) &&
                             !has_column(all, columns[i].owner, GRIPPER, FILM);
            is_trace &= !is_sensor;
            if (!is_carton && !is_sensor) {
                classes[i].role = DN_ROLE_NONE;

                is_settled[i] = carton || has_column(all, columns[i].owner, GRIPPER, FILM);
            }
        } else if (classes[i].role > DN_ROLE_TIME && classes[i].role < DN_ROLE_VALVE &&
                   !classes[i].has_unknown_words) {
            is_trace = false;
        }
    }
    return is_trace;
}
