#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "multigrid/settings.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace quiver::mg {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "quiver-multigrid-settings";
constexpr int version = 2;

// The members of a stage that are plain values.
template <class Stage, class Visit> void for_each_member(Stage& stage, Visit visit) {
  visit("block", stage.block);
  visit("vectors", stage.vectors);
  visit("pre_steps", stage.pre_steps);
  visit("post_steps", stage.post_steps);
  visit("omega", stage.omega);
  visit("krylov", stage.krylov);
  visit("tolerance", stage.tolerance);
  visit("max_iterations", stage.max_iterations);
  visit("basis", stage.basis);
  visit("mu_factor", stage.mu_factor);
}

Json json_of(const StageSettings& stage) {
  Json json{{"smoother", stage.smoother == Smoothing::mr ? "mr" : "ca-gcr"}};
  for_each_member(stage, [&](const char* name, const auto& value) { json[name] = value; });
  return json;
}

Json json_of(const Settings& settings) {
  Json json{{"format", format_name},
            {"version", version},
            {"precision", name_of(settings.format)},
            {"deflation", settings.deflation},
            {"stages", Json::array()}};
  for (const StageSettings& stage : settings.stages) json["stages"].push_back(json_of(stage));
  return json;
}

// Copying or printing a value recurses, so a deep one would overflow the stack.
bool require_shallow(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int deepest = 16;
  require(depth <= deepest, "its brackets are nested more than {} deep", deepest);
  return true;
}

void require_known_members(const Json& json, const Json& model) {
  std::vector<std::string> known;
  for (const auto& member : model.items()) known.push_back(member.key());
  require(json.is_object(), "found {} where an object with {} belongs", json.type_name(), fmt::join(known, ", "));
  for (const auto& member : json.items())
    require(model.contains(member.key()), "'{}' is not a setting; there are {}", member.key(), fmt::join(known, ", "));
}

// Whether a member holds the second of two words, and not the first, which is the default.
bool is_second(const Json& json, const char* name, const char* first, const char* second) {
  const Json word = json.value(name, Json(first));
  require(word == first || word == second, R"({} is {}; choose "{}" or "{}")", name, word.dump(), first, second);
  return word == second;
}

// Version 1 has no twist and no deflation.
Json members_in(int its_version, Json model) {
  if (its_version == 1) model.erase("mu_factor"), model.erase("deflation");
  return model;
}

template <class T> void read_member(const Json& json, const char* name, T& value) {
  if (!json.contains(name)) return;
  // Beyond this, conversion to an int wraps round or is undefined.
  constexpr int largest = std::numeric_limits<int>::max();
  const auto fits = [](const Json& item) { return !item.is_number() || std::abs(item.get<double>()) <= largest; };
  require(std::all_of(json[name].begin(), json[name].end(), fits), "{} is {}, and no setting goes beyond {}", name,
          json[name].dump(), largest);
  const Json usual = value;
  try {
    json[name].get_to(value);
  } catch (const Json::exception&) { // reported below
    usual.get_to(value);
  }
  require(Json(value) == json[name], "{} is {}, but takes {}", name, json[name].dump(),
          usual.is_number_float() ? "a number"
          : usual.is_number()     ? "a whole number"
          : usual.is_boolean()    ? "true or false"
                                  : "four whole numbers, as in [4, 4, 4, 4]");
}

StageSettings stage_from(const Json& json, int its_version) {
  StageSettings stage;
  require_known_members(json, members_in(its_version, json_of(stage)));
  if (is_second(json, "smoother", "ca-gcr", "mr")) stage.smoother = Smoothing::mr;
  for_each_member(stage, [&](const char* name, auto& value) { read_member(json, name, value); });
  return stage;
}

} // namespace

std::string to_text(const Settings& settings) { return json_of(settings).dump(); }

Settings settings_from_text(const std::string& text) {
  try {
    const Json json = Json::parse(text, require_shallow, true, true);
    Settings settings;
    require(json.is_object() && json.value("format", Json()) == format_name, R"(it lacks "format": "{}")", format_name);
    const Json stated = json.value("version", Json());
    require(std::ranges::count(std::array<Json, 2>{1, version}, stated) > 0,
            "its version is {}, and this release reads version 1 or {}", stated.dump(), version);
    const int its_version = stated;
    require_known_members(json, members_in(its_version, json_of(settings)));
    read_member(json, "deflation", settings.deflation);
    if (is_second(json, "precision", "half", "single")) settings.format = Format::f32;
    const Json stages = json.value("stages", Json::array());
    require(stages.is_array(), "stages must be an array, and is of type {}", stages.type_name());
    for (const Json& stage : stages) settings.stages.push_back(stage_from(stage, its_version));
    if (!settings.stages.empty()) settings.levels = static_cast<int>(settings.stages.size()) + 1;
    return settings;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what(); // it starts with the parser's own code, in brackets
    fail("{}", message.substr(message.find(' ') + 1));
  }
}

Settings load_settings(const std::string& path) {
  constexpr std::int64_t most_bytes = 1 << 16;
  const InputFile file(path);
  try {
    require(file.size() <= most_bytes, "it has {} bytes, and settings have at most {}", file.size(), most_bytes);
    return settings_from_text(file.read_up_to(most_bytes, 0));
  } catch (const Error& error) {
    fail("cannot read multigrid settings from '{}': {}", path, error.what());
  }
}

} // namespace quiver::mg
