#pragma once

#include "fields/lattice.hpp"
#include "fields/site_view.hpp"

namespace quiver {

// Fetches a field's border from the neighbouring ranks, by the halos' transport. An element has so many complex
// numbers. Collective.
void fill_border(const Lattice& lattice, const SitePlanes& field, int numbers);

} // namespace quiver
