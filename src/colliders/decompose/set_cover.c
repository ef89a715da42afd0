#include "colliders/decompose/set_cover.h"

void dn_cover_init(dn_context *context, dn_cover *cover, dn_problem *problem)
{
    *cover = (dn_cover){.problem = problem};
    for (int i = 0; i < problem->patches.count; i++)
        DN_PUSH(context, cover->demands, (dn_demand){.weight = 1, .origin = i});
}

void dn_cells_release(dn_context *context, dn_cells *cells)
{
    for (int i = 0; i < cells->count; i++)
        dn_cell_release(context, &cells->items[i]);
    dn_release(context, cells->items);
    *cells = (dn_cells){0};
}

void dn_cover_release(dn_context *context, dn_cover *cover)
{
    dn_cells_release(context, &cover->cells);
    dn_release(context, cover->demands.items);
    dn_release(context, cover->bare.items);
}

static void count_holder(dn_cover *cover, const dn_cell *cell, int change)
{
    for (int i = 0; i < cell->members.count; i++)
        cover->demands.items[cell->members.items[i]].holders += change;
}

void dn_cover_swap(dn_context *context, dn_cover *cover, int index, dn_cell *cell)
{
    if (index == cover->cells.count)
        DN_PUSH(context, cover->cells, (dn_cell){0});
    dn_cell old = cover->cells.items[index];
    count_holder(cover, &old, -1);
    count_holder(cover, cell, 1);
    cover->cells.items[index] = *cell;
    *cell = old;
}

void dn_cover_remove(dn_context *context, dn_cover *cover, int index)
{
    count_holder(cover, &cover->cells.items[index], -1);
    dn_cell_release(context, &cover->cells.items[index]);
    cover->cells.items[index] = cover->cells.items[--cover->cells.count];
}

static double weight_with_holders(const dn_cover *cover, const dn_cell *cell, int holders)
{
    double weight = 0;
    for (int i = 0; i < cell->members.count; i++) {
        const dn_demand *demand = &cover->demands.items[cell->members.items[i]];
        weight += demand->weight * (float)(demand->holders == holders);
    }
    return weight;
}

double dn_cover_worth(const dn_cover *cover, int index)
{
    return weight_with_holders(cover, &cover->cells.items[index], 1);
}

double dn_cover_gain(dn_cover *cover, int index, const dn_cell *cell)
{
    const dn_cell *old = &cover->cells.items[index];
    count_holder(cover, old, -1);
    double gain = weight_with_holders(cover, cell, 0) - weight_with_holders(cover, old, 0);
    count_holder(cover, old, 1);
    return gain;
}

void dn_cover_remove_worthless(dn_context *context, dn_cover *cover)
{
    for (int index = cover->cells.count - 1; index >= 0; index--) {
        const dn_indices *members = &cover->cells.items[index].members;
        int shared = 0;
        while (shared < members->count && cover->demands.items[members->items[shared]].holders > 1)
            shared++;
        if (shared == members->count)
            dn_cover_remove(context, cover, index);
    }
}

void dn_cover_list_bare(dn_context *context, dn_cover *cover)
{
    cover->bare.count = 0;
    for (int i = 0; i < cover->demands.count; i++)
        if (cover->demands.items[i].holders == 0)
            DN_PUSH(context, cover->bare, i);
}

bool dn_cover_divide(dn_context *context, dn_cover *cover, int patch)
{
    dn_demand demand = cover->demands.items[patch];
    cover->demands.items[patch].bare_rounds = 0;
    if (!dn_problem_divide(context, cover->problem, patch, demand.divisions % 2 == 0))
        return false;
    demand.bare_rounds = 0;
    demand.divisions++;
    demand.weight *= 0.6F;
    cover->demands.items[patch] = demand;
    demand.origin = patch;
    DN_PUSH(context, cover->demands, demand);
    const int halves[2] = {patch, cover->demands.count - 1};
    for (int i = 0; i < cover->cells.count; i++) {
        for (int k = 0; k < 2; k++) {
            if (dn_cell_holds(cover->problem, &cover->cells.items[i], halves[k])) {
                DN_PUSH(context, cover->cells.items[i].members, halves[k]);
                cover->demands.items[halves[k]].holders++;
            }
        }
    }
    return true;
}

void dn_cover_save(dn_context *context, const dn_cover *cover, dn_snapshot *snapshot)
{
    dn_cells_release(context, &snapshot->cells);
    for (int i = 0; i < cover->cells.count; i++) {
        DN_PUSH(context, snapshot->cells, (dn_cell){0});
        dn_cell_copy(context, &snapshot->cells.items[i], &cover->cells.items[i]);
    }
    snapshot->patch_count = cover->demands.count;
}

void dn_cover_restore(dn_context *context, dn_cover *cover, const dn_snapshot *snapshot)
{
    while (cover->cells.count > 0)
        dn_cover_remove(context, cover, 0);
    int *held_by = DN_NEW(context, int, cover->demands.count);
    for (int index = 0; index < snapshot->cells.count; index++) {
        dn_cell cell = {0};
        dn_cell_copy(context, &cell, &snapshot->cells.items[index]);
        for (int i = 0; i < cell.members.count; i++)
            held_by[cell.members.items[i]] = index + 1;
        for (int patch = snapshot->patch_count; patch < cover->demands.count; patch++) {
            if (held_by[cover->demands.items[patch].origin] == index + 1) {
                held_by[patch] = index + 1;
                DN_PUSH(context, cell.members, patch);
            }
        }
        dn_cover_swap(context, cover, index, &cell);
    }
    dn_release(context, held_by);
    dn_cover_list_bare(context, cover);
}
