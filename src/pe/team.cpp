#include <sundog/pe/team.hpp>

#include <algorithm>
#include <numeric>

#include "pe/team_state.hpp"

namespace sundog {
namespace detail {
namespace {

/// Every member has found that the calls differ. They swap descriptions, and throw.
[[noreturn]] void report_mismatch(TeamState& team, const Call& call, std::uint64_t hash) {
  struct Description {
    std::uint64_t hash;
    char text[400];
  };
  Description mine{hash, {}};
  to_string(call).copy(mine.text, sizeof mine.text - 1);
  std::vector<Description> all(team.members.size());
  team.meeting->gather(call, 0, std::as_bytes(std::span(&mine, 1)),
                       reinterpret_cast<std::byte*>(all.data()));
  const auto other =
      std::ranges::find_if(all, [&](const auto& d) { return d.hash != all[0].hash; });
  fail("mismatched calls: PE ", team.members[0], " is in ", all[0].text, ", but PE ",
       team.members[other - all.begin()], " is in ", other->text);
}

}  // namespace

TeamState::TeamState(std::shared_ptr<PeState> its_pe, std::vector<int> its_members)
    : pe(std::move(its_pe)),
      members(std::move(its_members)),
      rank(static_cast<int>(std::ranges::find(members, pe->rank()) - members.begin())),
      all_mapped(std::ranges::all_of(members, [&](int other) { return pe->maps(other); })) {}

int TeamState::member(int team_rank) const {
  if (team_rank < 0 || team_rank >= std::ssize(members)) {
    fail("a team of ", members.size(), " has no rank ", team_rank);
  }
  return members[team_rank];
}

Team make_world(std::shared_ptr<PeState> pe) {
  std::vector<int> members(pe->size());
  std::iota(members.begin(), members.end(), 0);
  auto world = std::make_shared<TeamState>(std::move(pe), members);
  world->is_world = true;
  if (world->all_mapped) {
    std::vector<MeetingSlots*> slots(members.size());
    for (const int member : members) slots[member] = &world->pe->desk(member).world;
    world->meeting = meeting_in_memory(*world->pe, members, world->rank, slots, nullptr);
  } else {
    const std::vector<int> tags(members.size(), Network::world_tag);
    world->meeting = meeting_by_network(*world->pe, members, world->rank, tags);
  }
  return Team(std::move(world));
}

Team split(const Team& team, const Call& call, int colour, int key) {
  struct Entry {
    int colour;
    int key;
    int tag;
    BlockHandle slots;
  };
  PeState& pe = pe_of(team);
  Entry mine{colour, key, pe.spans_nodes() ? pe.network().new_tag() : 0, {}};
  std::shared_ptr<Block> my_slots;
  agree(team, call,
        [&] { my_slots = pe.arena().allocate(call, sizeof(MeetingSlots), 0, mine.slots); });
  const std::vector<Entry> entries = allgather_values(team, call, mine);

  std::vector<int> chosen;
  for (int rank = 0; rank < team.size(); ++rank) {
    if (entries[rank].colour == colour) chosen.push_back(rank);
  }
  std::ranges::stable_sort(chosen, {}, [&](int rank) { return entries[rank].key; });
  std::vector<int> members;
  std::vector<int> tags;
  for (const int rank : chosen) {
    members.push_back(team.world_rank(rank));
    tags.push_back(entries[rank].tag);
  }

  auto part = std::make_shared<TeamState>(team.state().pe, members);
  agree(team, call, [&] {
    if (!part->all_mapped) {
      part->meeting = meeting_by_network(pe, members, part->rank, tags);
      return;
    }
    auto claims = std::make_shared<std::vector<std::shared_ptr<Block>>>();
    std::vector<MeetingSlots*> slots;
    for (const int rank : chosen) {
      claims->push_back(pe.arena().claim(entries[rank].slots));
      slots.push_back(reinterpret_cast<MeetingSlots*>(claims->back()->host));
    }
    part->meeting = meeting_in_memory(pe, members, part->rank, slots, claims);
  });
  return Team(std::move(part));
}

void allgather_bytes(const Team& team, const Call& call, std::span<const std::byte> mine,
                     std::span<std::byte> all) {
  if (all.size() != mine.size() * team.size()) {
    fail(call, ": ", all.size(), " bytes can't hold ", team.size(), " times ", mine.size());
  }
  TeamState& state = team.state();
  state.pe->require_in_step(call);
  state.pe->disturb();
  const std::uint64_t hash = call.hash() + mine.size();
  if (!state.meeting->gather(call, hash, mine, all.data())) report_mismatch(state, call, hash);
  state.pe->disturb();
}

void meet(const Team& team, const Call& call) { allgather_bytes(team, call, {}, {}); }

void agree(const Team& team, const Call& call, const std::function<void()>& action) {
  std::exception_ptr error;
  try {
    action();
  } catch (...) {
    error = std::current_exception();
  }
  const auto failed = allgather_values<char>(team, call, error ? 1 : 0);
  const auto first = std::ranges::find(failed, 1);
  if (first == failed.end()) return;
  const Failure mine = error ? Failure::of(pe_of(team).rank(), error) : Failure{};
  allgather_values(team, call, mine)[first - failed.begin()].raise();
}

std::shared_ptr<void>& attachment(const Team& team, const void* key) {
  return team.state().attachments[key];
}

}  // namespace detail

Team::Team(std::shared_ptr<detail::TeamState> state)
    : state_(std::move(state)),
      rank_(state_->rank),
      size_(static_cast<int>(state_->members.size())) {}

int Team::world_rank(int rank) const { return state_->member(rank); }

void Team::barrier(detail::SourceLine where) const {
  const detail::Call call("barrier", where);
  detail::complete_operations(*state_->pe, call, detail::Timing::before_meeting);
  detail::meet(*this, call);
}

Team Team::split(int colour, int key, detail::SourceLine where) const {
  return detail::split(*this, detail::Call("split", where), colour, key);
}

}  // namespace sundog
