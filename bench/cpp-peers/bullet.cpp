// Bullet's dynamic tree as a broad phase. bench/src/cpp_peers.rs holds the other side of each call.

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <cstdint>
#include <vector>

using Bounds = float[2][3];

struct Tree : btDbvt::ICollide {
  btDbvt tree;
  std::vector<btDbvtNode*> leaves;
  std::vector<std::pair<int, int>> pairs;

  void Process(const btDbvtNode* one, const btDbvtNode* other) override {
    if (one != other) pairs.emplace_back(one->dataAsInt, other->dataAsInt);
  }
};

static btDbvtVolume volume(const Bounds& box) {
  return btDbvtVolume::FromMM({box[0][0], box[0][1], box[0][2]}, {box[1][0], box[1][1], box[1][2]});
}

extern "C" Tree* bullet_new(uint32_t, const Bounds* boxes, size_t count) {
  auto* tree = new Tree;
  for (size_t at = 0; at < count; ++at)
    tree->leaves.push_back(tree->tree.insert(volume(boxes[at]), reinterpret_cast<void*>(at)));
  tree->tree.optimizeTopDown();
  return tree;
}

extern "C" void bullet_drop(Tree* tree) { delete tree; }

// The first `moved` boxes have moved. Gives the number of pairs.
extern "C" size_t bullet_frame(Tree* tree, const Bounds* boxes, size_t, size_t moved) {
  for (size_t at = 0; at < moved; ++at) {
    btDbvtVolume bounds = volume(boxes[at]);
    tree->tree.update(tree->leaves[at], bounds);
  }
  tree->tree.optimizeIncremental(1);
  tree->pairs.clear();
  tree->tree.collideTTpersistentStack(tree->tree.m_root, tree->tree.m_root, *tree);
  return tree->pairs.size();
}
