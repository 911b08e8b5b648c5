#include "commands/verify_rounding.h"

#include <float.h>
#include <string.h>

#include "commands/layers.h"
#include "commands/verify_probe.h"
#include "support/tensor.h"

/* A flip moves a value by 1/255 of its row's range, and later turns carry it on. */
static const double requantizing_loop_tolerance = 0.05;

/* Terms may cancel, as in the mean of centred values, so the error goes with their size and not the result's. */
static double sum_allowance(const network *exposed, size_t position, bool is_mean, const linnet_tensor *result) {
    linnet_operand operand;
    if (!linnet_model_node_input(exposed->model, position, 0, &operand) || !is_live(&operand)) return 0;
    const linnet_tensor terms = live_value(exposed, &operand);
    const double per_result = is_mean ? 1 : (double)element_count(&terms) / (double)element_count(result);
    return 4 * FLT_EPSILON * finite_peak(&terms) * per_result;
}

double rounding_allowance(const network *exposed, size_t position, const linnet_tensor *result) {
    linnet_node node;
    if (!is_float(result->type) || !linnet_model_node_at(exposed->model, position, &node)) return 0;
    const bool is_mean = strcmp(node.op, "MEAN") == 0;
    if (is_mean || strcmp(node.op, "SUM") == 0) return sum_allowance(exposed, position, is_mean, result);
    const bool requantizes_in_loop =
        has_kernel(exposed, node.index, "jump") && has_kernel(exposed, node.index, "quantize_rows_q8");
    return requantizes_in_loop ? requantizing_loop_tolerance * finite_peak(result) : 0;
}
