#include "multigrid/block_product.hpp"

namespace quiver::mg {

void launch_fast_product(Context& context, const Launch& what, const ProductArgs& args) {
  launch_plain_product(context, what, args);
}

} // namespace quiver::mg
