/* The block-sparse matrix kernels and the table of all film kernels, compiled once for each instruction set.
 */
#include "sim/film/bending_impl.h"
#include "sim/film/broad_phase_impl.h"
#include "sim/film/kernels.h"
#include "sim/film/membrane_impl.h"

static void balance_blocks(const dn_sheet *sheet, const dn_hessian_blocks *blocks)
{
    for (int i = 0; i < sheet->edge_count; i++) {
        const wide *block = blocks->of_edges[i];
        wide transposed[DN_WIDE] = {block[0], block[1], block[2], wide_all(0)};
        wide_transpose(transposed);
        for (int k = 0; k < 3; k++) {
            blocks->of_vertices[sheet->edges[i].ends[0]][k] -= block[k];
            blocks->of_vertices[sheet->edges[i].ends[1]][k] -= transposed[k];
        }
    }
}

static void multiply_blocks(const dn_sheet *sheet, const dn_hessian_blocks *blocks, const wide *moves,
                            wide *result)
{
    for (int i = 0; i < sheet->vertex_count; i++)
        result[i] = dn_block_apply(blocks->of_vertices[i], &moves[i]);
    for (int i = 0; i < sheet->edge_count; i++) {
        const wide *block = blocks->of_edges[i];
        int first = sheet->edges[i].ends[0], second = sheet->edges[i].ends[1];
        result[first] += dn_block_apply(block, &moves[second]);
        result[second] +=
            wide_sums(block[0] * moves[first], block[1] * moves[first], block[2] * moves[first], wide_all(0));
    }
}

static void copy_blocks(const dn_sheet *sheet, const dn_hessian_blocks *blocks, const double *springs,
                        const dn_slot *slots, wide (*factor_blocks)[3])
{
    static const wide units[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    for (int i = 0; i < sheet->vertex_count; i++)
        for (int k = 0; k < 3; k++)
            factor_blocks[slots[i].block][k] = blocks->of_vertices[i][k];
    for (int i = 0; i < sheet->edge_count; i++) {
        dn_slot slot = slots[sheet->vertex_count + i];
        wide columns[DN_WIDE] = {blocks->of_edges[i][0], blocks->of_edges[i][1], blocks->of_edges[i][2],
                                 wide_all(0)};
        if (slot.is_turned)
            wide_transpose(columns);
        for (int k = 0; k < 3; k++) {
            wide spring = units[k] * (springs ? springs[i] : 0);
            factor_blocks[slot.block][k] = columns[k] - spring;
            factor_blocks[slots[sheet->edges[i].ends[0]].block][k] += spring;
            factor_blocks[slots[sheet->edges[i].ends[1]].block][k] += spring;
        }
    }
}

static const dn_film_kernels kernels = {begin_membrane,
                                        begin_bending,
                                        add_membrane_forces,
                                        add_bending_forces,
                                        add_membrane_hessian,
                                        update_tensions,
                                        multiply_bending_hessian,
                                        balance_blocks,
                                        multiply_blocks,
                                        copy_blocks,
                                        refit,
                                        broad_phase};
