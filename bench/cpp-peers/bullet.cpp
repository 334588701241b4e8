// Bullet's dynamic tree as a broad phase. bench/src/collision_peers.rs holds the other side of each call.

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <algorithm>
#include <cstdint>
#include <vector>

using Bounds = float[2][3];
using Pairs = std::vector<std::pair<int, int>>;

// How far a fat box reaches beyond its box. It has the layout of `Fattening` on the Rust side.
struct Fattening {
  float margin;
  float frames_ahead;
};

struct Tree {
  btDbvt tree;
  Fattening fattening;
  std::vector<btDbvtNode*> leaves;
  std::vector<btDbvtVolume> boxes;
  std::vector<char> has_left_fat_box;
  // The pairs whose fat boxes overlap, which are kept between frames, and those whose boxes do.
  Pairs candidates, pairs;
};

struct AllPairs : btDbvt::ICollide {
  Pairs& pairs;
  explicit AllPairs(Pairs& pairs) : pairs(pairs) {}

  void Process(const btDbvtNode* one, const btDbvtNode* other) override {
    if (one != other) pairs.emplace_back(one->dataAsInt, other->dataAsInt);
  }
};

// The candidates of one leaf that has a new fat box. Of two such leaves, the later one lists the pair.
struct NewCandidates : btDbvt::ICollide {
  Tree& tree;
  int own;
  NewCandidates(Tree& tree, int own) : tree(tree), own(own) {}

  void Process(const btDbvtNode* leaf) override {
    int other = leaf->dataAsInt;
    if (other < own || !tree.has_left_fat_box[other]) tree.candidates.emplace_back(other, own);
  }
};

static btDbvtVolume volume(const Bounds& box) {
  return btDbvtVolume::FromMM({box[0][0], box[0][1], box[0][2]}, {box[1][0], box[1][1], box[1][2]});
}

static void list_overlapping_leaves(btDbvt& tree, Pairs& pairs) {
  AllPairs collect(pairs);
  pairs.clear();
  tree.collideTTpersistentStack(tree.m_root, tree.m_root, collect);
}

extern "C" Tree* bullet_new(uint32_t, Fattening fattening, const Bounds* boxes, size_t count) {
  auto* tree = new Tree;
  tree->fattening = fattening;
  tree->has_left_fat_box.resize(count);
  for (size_t at = 0; at < count; ++at) {
    tree->boxes.push_back(volume(boxes[at]));
    tree->leaves.push_back(tree->tree.insert(tree->boxes[at], reinterpret_cast<void*>(at)));
  }
  tree->tree.optimizeTopDown();
  list_overlapping_leaves(tree->tree, tree->candidates);
  return tree;
}

extern "C" void bullet_drop(Tree* tree) { delete tree; }

// As in btDbvtBroadphase, a leaf is inserted again only when its box leaves its fat box, and only such
// leaves are searched for. The kept pairs are a plain list, which is quicker than Bullet's hashed cache.
static void frame_with_fat_boxes(Tree& tree, const Bounds* boxes, size_t moved) {
  for (size_t at = 0; at < moved; ++at) {
    btDbvtVolume bounds = volume(boxes[at]);
    btVector3 velocity = (bounds.Mins() - tree.boxes[at].Mins()) * tree.fattening.frames_ahead;
    tree.boxes[at] = bounds;
    tree.has_left_fat_box[at] = tree.tree.update(tree.leaves[at], bounds, velocity, tree.fattening.margin);
  }
  tree.tree.optimizeIncremental(1);
  auto is_stale = [&](auto pair) { return tree.has_left_fat_box[pair.first] | tree.has_left_fat_box[pair.second]; };
  Pairs& kept = tree.candidates;
  kept.erase(std::remove_if(kept.begin(), kept.end(), is_stale), kept.end());
  btAlignedObjectArray<const btDbvtNode*> stack;
  for (size_t at = 0; at < moved; ++at) {
    if (!tree.has_left_fat_box[at]) continue;
    NewCandidates collect(tree, at);
    tree.tree.collideTVNoStackAlloc(tree.tree.m_root, tree.leaves[at]->volume, stack, collect);
  }
  tree.pairs.clear();
  for (auto pair : kept)
    if (Intersect(tree.boxes[pair.first], tree.boxes[pair.second])) tree.pairs.push_back(pair);
}

// The first `moved` boxes have moved. Gives the number of pairs.
extern "C" size_t bullet_frame(Tree* tree, const Bounds* boxes, size_t, size_t moved) {
  if (tree->fattening.margin > 0) {
    frame_with_fat_boxes(*tree, boxes, moved);
    return tree->pairs.size();
  }
  for (size_t at = 0; at < moved; ++at) {
    btDbvtVolume bounds = volume(boxes[at]);
    tree->tree.update(tree->leaves[at], bounds);
  }
  tree->tree.optimizeIncremental(1);
  list_overlapping_leaves(tree->tree, tree->pairs);
  return tree->pairs.size();
}
