/* The parts of the film solver, each against brute force or finite differences. */
#include "core/math/random.h"
#include "sim/film/feature_pair.h"
#include "sim/film/films.h"
#include "support_check.h"
#include "support_context.h"
#include "support_soup.h"

#include <string.h>

static void a_sparse_factor_solves_a_random_matrix(dn_context *context)
{
    uint64_t random = 1;
    for (int count = 1; count < 300; count = 3 * count + 1) {
        vec3 *places = DN_NEW(context, vec3, count), *known = DN_NEW(context, vec3, count);
        dn_links links = {0};
        dn_pool pool = {0};
        for (int i = 0; i < count; i++) {
            places[i] = dn_random_vector(&random);
            known[i] = dn_random_vector(&random);
            for (int k = 0; k < i; k++)
                if (v3_distance(places[i], places[k]) < 0.5) {
                    DN_PUSH(context, links, i);
                    DN_PUSH(context, links, k);
                }
        }
        dn_sparse matrix = dn_sparse_plan(context, &pool, places, count, &links);
        vec3 *image = DN_NEW(context, vec3, count);
        for (int i = 0; i < count; i++) {
            dn_sparse_add(&matrix, dn_sparse_slot(&matrix, i, i),
                          (wide[]){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}, 1);
            image[matrix.rank[i]] = known[i];
        }
        /* Each link adds the square of one row over its two nodes. */
        for (const int *ends = links.items; ends < links.items + links.count; ends += 2) {
            vec3 row[2] = {dn_random_vector(&random), dn_random_vector(&random)};
            for (int k = 0; k < 3; k++) {
                int a = k / 2, b = k > 0;
                const wide block[3] = {wide_of(row[a]) * row[b].x, wide_of(row[a]) * row[b].y,
                                       wide_of(row[a]) * row[b].z};
                dn_sparse_add(&matrix, dn_sparse_slot(&matrix, ends[a], ends[b]), block, 1);
            }
            for (int k = 0; k < 2; k++)
                image[matrix.rank[ends[k]]] =
                    v3_mul_add(image[matrix.rank[ends[k]]], row[k],
                               v3_dot(row[0], known[ends[0]]) + v3_dot(row[1], known[ends[1]]));
        }
        const dn_sparse_kernels *kernels = dn_sparse_best();
        assert_true(kernels->factor(&matrix));
        kernels->forward(&matrix, (double *)image);
        kernels->backward(&matrix, (double *)image);
        for (int i = 0; i < count; i++)
            assert_within(v3_distance(image[matrix.rank[i]], known[i]), 0, 1e-5);
        matrix.blocks[dn_sparse_slot(&matrix, 0, 0).block][1][1] = -1;
        assert_false(kernels->factor(&matrix));
    }
}

static dn_feature_pair random_pair(uint64_t *random, int kind)
{
    static const int counts[][2] = {{1, 4}, {2, 4}, {3, 4}, {1, 3}, {1, 3}, {2, 4}, {3, 5}};
    dn_feature_pair pair = {
        .first_count = counts[kind][0], .count = counts[kind][1], .is_cylinder = kind > 3};
    pair.radius = kind > 2 ? 0.05 + 0.2 * dn_random_uniform(random) : 0;
    for (int k = 0; k < pair.count; k++) {
        pair.from[k] = dn_random_vector(random);
        pair.to[k] = v3_mul_add(pair.from[k], dn_random_vector(random),
                                pair.is_cylinder && k >= pair.first_count ? 0.1 : 0.7);
    }
    return pair;
}

/* A plane that separates them by the distance between two of their points proves that those are the closest.
 */
static void the_nearest_points_have_a_parting_plane(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int i = 0; i < 7000; i++) {
        dn_feature_pair pair = random_pair(&random, i % 7);
        dn_closest_points found;
        dn_pair_closest_points(&pair, pair.from, &found);
        /* A cylinder through the middle of a face is found only as it approaches, by CCD. */
        if (found.distance > 1e-3 && (i % 7 < 6 || !found.is_duplicate))
            assert_within(dn_pair_separation(&pair, pair.from, found.normal), found.distance, 1e-5);
    }
}

static void an_advance_never_passes_a_meeting(void **state)
{
    (void)state;
    uint64_t random = 3;
    int stopped = 0;
    for (int i = 0; i < 2100; i++) {
        dn_feature_pair pair = random_pair(&random, i % 7);
        dn_closest_points found;
        dn_pair_closest_points(&pair, pair.from, &found);
        if (dn_pair_separation(&pair, pair.from, found.normal) < 0.03)
            continue;
        double time_of_impact = dn_pair_time_of_impact(&pair, 0.02, 0.03, &found);
        stopped += time_of_impact < 1;
        assert_true(time_of_impact == 1 || found.distance < 0.05);
        for (int step = 0; step <= 100; step++) {
            vec3 now[DN_PAIR_POINTS];
            for (int k = 0; k < DN_PAIR_POINTS; k++)
                now[k] = v3_lerp(pair.from[k], pair.to[k], time_of_impact * step / 100);
            dn_pair_closest_points(&pair, now, &found);
            assert_true(found.distance > 0.0199);
        }
    }
    assert_true(stopped > 100);
}

/* Returns a film whose iterate is bent, and stretched and squeezed at random. */
static dn_films *crumpled(dn_context *context, dn_pool *pool, double roll, double noise, uint64_t *random)
{
    dn_film_def def;
    dn_film_def_init(&def, sizeof def);
    def.cells[0] = 9;
    def.cells[1] = 4;
    def.sides[0] = 0.09;
    def.sides[1] = 0.04;
    def.damping = 0;

    def.compression = 0.1;
    dn_film_def_resolve(context, &def, "");
    dn_films *films = dn_films_build(
        context, pool, &(dn_films_def){.films = &def, .prefixes = (const char *[]){""}, .film_count = 1});
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        vec3 p = films->sheet.rest[i];
        films->x_iterate[i] = wide_of(v3_mul_add(v3(sin(roll * p.x) / roll, p.y, -cos(roll * p.x) / roll),
                                                 dn_random_vector(random), noise));
        films->x_feasible[i] = films->x_iterate[i];
    }
    return films;
}

static double energy_of(const dn_films *films, bool is_bending)
{
    return is_bending
               ? dn_bending_energy(&films->bending, films->x_iterate, 0, films->sheet.triangle_count)
               : dn_membrane_energy(&films->membrane, films->x_iterate, 0, films->sheet.triangle_count);
}

static void forces_are_the_gradients_of_the_energies(dn_context *context)
{
    uint64_t random = 4;
    dn_pool pool = {0};
    dn_films *films = crumpled(context, &pool, 40, 1e-3, &random);
    dn_plane_tensor *tensions = DN_NEW(context, dn_plane_tensor, films->membrane.group_count);
    films->kernels->begin_membrane(&films->membrane, films->x_iterate, 1);
    films->kernels->begin_bending(&films->bending, films->x_iterate, 1);
    for (int is_bending = 0; is_bending < 2; is_bending++) {
        wide *forces = DN_NEW(context, wide, films->sheet.vertex_count);
        if (is_bending)
            films->kernels->add_bending_forces(&films->bending, films->x_iterate, forces);
        else
            films->kernels->add_membrane_forces(&films->membrane, films->x_iterate, tensions, 1e-15, forces);
        for (int i = 0; i < 3 * films->sheet.vertex_count; i++) {
            double start = films->x_iterate[i / 3][i % 3], h = 1e-7;
            films->x_iterate[i / 3][i % 3] = start + h;
            double above = energy_of(films, is_bending);
            films->x_iterate[i / 3][i % 3] = start - h;
            assert_within((energy_of(films, is_bending) - above) / (2 * h), forces[i / 3][i % 3],
                          is_bending ? 1e-8 : 1e-3);
            films->x_iterate[i / 3][i % 3] = start;
        }
    }
}

static void mark_pair(const dn_broad_phase_query *query, int first, int second)
{
    bool *met = query->user;
    int count = query->surfaces->parts.count;
    met[first * count + second] = met[second * count + first] = true;
}

static double distance_of(const dn_mesh_feature *a, const dn_mesh_feature *b, const wide *points)
{
    dn_feature_pair pair = {.first_count = a->count, .count = 4};
    for (int k = 0; k < 4; k++)
        pair.from[k] = v3_of(points[k < a->count ? a->points[k] : b->points[k - a->count]]);
    dn_closest_points found;
    dn_pair_closest_points(&pair, pair.from, &found);
    return found.distance;
}

static void the_broad_phase_misses_no_near_pair_of_a_rolled_film(dn_context *context)
{
    uint64_t random = 6;
    int near = 0;
    for (int attempt = 1; attempt <= 12; attempt++) {
        dn_pool pool = {0};
        dn_films *films = crumpled(context, &pool, 8.0 * attempt, attempt % 3 * 2e-3, &random);
        const dn_surfaces *surfaces = &films->surfaces;
        int count = surfaces->parts.count;
        bool *met = DN_NEW(context, bool, count *count);
        assert_non_null(surfaces->all.items->gradients);
        films->kernels->refit(surfaces, surfaces->all.items, films->x_feasible, films->x_iterate);
        films->kernels->broad_phase(
            &(dn_broad_phase_query){surfaces, surfaces->all.items, surfaces->all.items, 2e-3,
                                    2e-3 / films->sheet.films->min_height, false, mark_pair, met});
        for (int i = 0; i < count * count; i++) {
            const dn_mesh_feature *a = &surfaces->parts.items[i / count],
                                  *b = &surfaces->parts.items[i % count];
            if (a->count + b->count != 4 || a->count == 3 || dn_mesh_feature_has(b, a->points[0]) ||
                dn_mesh_feature_has(b, a->points[1]) || distance_of(a, b, films->x_iterate) > 2e-3)
                continue;
            assert_true(met[i]);
            near++;
        }
    }
    assert_true(near > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(a_sparse_factor_solves_a_random_matrix),
        cmocka_unit_test(the_nearest_points_have_a_parting_plane),
        cmocka_unit_test(an_advance_never_passes_a_meeting),
        context_unit_test(forces_are_the_gradients_of_the_energies),
        context_unit_test(the_broad_phase_misses_no_near_pair_of_a_rolled_film),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
