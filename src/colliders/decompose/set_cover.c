/* Keeps the cover counts up to date as cells are swapped and patches are split. */
#include "colliders/decompose/set_cover.h"

#include "core/base/assert.h"

void dn_cover_init(dn_context *context, dn_set_cover *cover, dn_cover_problem *problem)
{
    *cover = (dn_set_cover){.problem = problem};
    for (int i = 0; i < problem->patches.count; i++)
        DN_PUSH(context, cover->elements, (dn_cover_element){.weight = 1, .origin = i});
}

void dn_cells_release(dn_context *context, dn_cells *cells)
{
    for (int i = 0; i < cells->count; i++)
        dn_cell_release(context, &cells->items[i]);
    dn_release(context, cells->items);
    *cells = (dn_cells){0};
}

void dn_cover_release(dn_context *context, dn_set_cover *cover)
{
    dn_cells_release(context, &cover->cells);
    dn_release(context, cover->elements.items);
    dn_release(context, cover->uncovered.items);
}

static void add_to_cover_counts(dn_set_cover *cover, const dn_cell *cell, int change)
{
    for (int i = 0; i < cell->members.count; i++)
        cover->elements.items[cell->members.items[i]].cover_count += change;
}

void dn_cover_swap(dn_context *context, dn_set_cover *cover, int index, dn_cell *cell)
{
    DN_ASSERT(index >= 0 && index <= cover->cells.count);
    if (index == cover->cells.count)
        DN_PUSH(context, cover->cells, (dn_cell){0});
    dn_cell old = cover->cells.items[index];
    add_to_cover_counts(cover, &old, -1);
    add_to_cover_counts(cover, cell, 1);
    cover->cells.items[index] = *cell;
    *cell = old;
}

void dn_cover_remove(dn_context *context, dn_set_cover *cover, int index)
{
    DN_ASSERT(index >= 0 && index < cover->cells.count);
    add_to_cover_counts(cover, &cover->cells.items[index], -1);
    dn_cell_release(context, &cover->cells.items[index]);
    cover->cells.items[index] = cover->cells.items[--cover->cells.count];
}

static double weight_with_cover_count(const dn_set_cover *cover, const dn_cell *cell, int cover_count)
{
    double weight = 0;
    for (int i = 0; i < cell->members.count; i++) {
        const dn_cover_element *element = &cover->elements.items[cell->members.items[i]];
        weight += element->weight * (float)(element->cover_count == cover_count);
    }
    return weight;
}

double dn_cover_loss(const dn_set_cover *cover, int index)
{
    return weight_with_cover_count(cover, &cover->cells.items[index], 1);
}

double dn_cover_gain(dn_set_cover *cover, int index, const dn_cell *cell)
{
    const dn_cell *old = &cover->cells.items[index];
    add_to_cover_counts(cover, old, -1);
    double gain = weight_with_cover_count(cover, cell, 0) - weight_with_cover_count(cover, old, 0);
    add_to_cover_counts(cover, old, 1);
    return gain;
}

void dn_cover_remove_redundant(dn_context *context, dn_set_cover *cover)
{
    for (int index = cover->cells.count - 1; index >= 0; index--) {
        const dn_indices *members = &cover->cells.items[index].members;
        int shared = 0;
        while (shared < members->count && cover->elements.items[members->items[shared]].cover_count > 1)
            shared++;
        if (shared == members->count)
            dn_cover_remove(context, cover, index);
    }
}

void dn_cover_list_uncovered(dn_context *context, dn_set_cover *cover)
{
    cover->uncovered.count = 0;
    for (int i = 0; i < cover->elements.count; i++)
        if (cover->elements.items[i].cover_count == 0)
            DN_PUSH(context, cover->uncovered, i);
}

bool dn_cover_split(dn_context *context, dn_set_cover *cover, int patch)
{
    DN_ASSERT(cover->elements.count == cover->problem->patches.count);
    dn_cover_element element = cover->elements.items[patch];
    cover->elements.items[patch].uncovered_rounds = 0;
    if (!dn_cover_problem_split(context, cover->problem, patch, element.splits % 2 == 0))
        return false;
    element.uncovered_rounds = 0;
    element.splits++;
    element.weight *= 0.6F;
    cover->elements.items[patch] = element;
    element.origin = patch;
    DN_PUSH(context, cover->elements, element);
    const int halves[2] = {patch, cover->elements.count - 1};
    for (int i = 0; i < cover->cells.count; i++) {
        for (int k = 0; k < 2; k++) {
            if (dn_cell_contains(cover->problem, &cover->cells.items[i], halves[k])) {
                DN_PUSH(context, cover->cells.items[i].members, halves[k]);
                cover->elements.items[halves[k]].cover_count++;
            }
        }
    }
    return true;
}

void dn_cover_save(dn_context *context, const dn_set_cover *cover, dn_cover_snapshot *snapshot)
{
    dn_cells_release(context, &snapshot->cells);
    for (int i = 0; i < cover->cells.count; i++) {
        DN_PUSH(context, snapshot->cells, (dn_cell){0});
        dn_cell_copy(context, &snapshot->cells.items[i], &cover->cells.items[i]);
    }
    snapshot->patch_count = cover->elements.count;
}

void dn_cover_restore(dn_context *context, dn_set_cover *cover, const dn_cover_snapshot *snapshot)
{
    while (cover->cells.count > 0)
        dn_cover_remove(context, cover, 0);
    int *covered_by = DN_NEW(context, int, cover->elements.count);
    for (int index = 0; index < snapshot->cells.count; index++) {
        dn_cell cell = {0};
        dn_cell_copy(context, &cell, &snapshot->cells.items[index]);
        for (int i = 0; i < cell.members.count; i++)
            covered_by[cell.members.items[i]] = index + 1;
        for (int patch = snapshot->patch_count; patch < cover->elements.count; patch++) {
            if (covered_by[cover->elements.items[patch].origin] == index + 1) {
                covered_by[patch] = index + 1;
                DN_PUSH(context, cell.members, patch);
            }
        }
        dn_cover_swap(context, cover, index, &cell);
    }
    dn_release(context, covered_by);
    dn_cover_list_uncovered(context, cover);
}
