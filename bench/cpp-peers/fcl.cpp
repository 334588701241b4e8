// FCL's mesh against mesh. bench/src/cpp_peers.rs holds the other side of each call.

#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include <cmath>
#include <cstdint>

struct Trial {
  float rotation[4], translation[3], motion[3];
};

// FCL's best tree for intersection, and its best for distance.
struct Models {
  fcl::BVHModel<fcl::OBBd> boxes;
  fcl::BVHModel<fcl::OBBRSSd> swept_spheres;
};

extern "C" Models* fcl_new(const float (*vertices)[3], size_t vertex_count,
                           const uint32_t (*indices)[3], size_t triangle_count) {
  std::vector<fcl::Vector3d> points;
  std::vector<fcl::Triangle> triangles;
  for (size_t at = 0; at < vertex_count; ++at)
    points.emplace_back(vertices[at][0], vertices[at][1], vertices[at][2]);
  for (size_t at = 0; at < triangle_count; ++at)
    triangles.emplace_back(indices[at][0], indices[at][1], indices[at][2]);
  auto* models = new Models;
  auto build = [&](auto& model) {
    model.beginModel();
    model.addSubModel(points, triangles);
    model.endModel();
  };
  build(models->boxes);
  build(models->swept_spheres);
  return models;
}

extern "C" void fcl_drop(Models* models) { delete models; }

// Writes each trial's distance; or, if that is not wanted, 0 for an intersection and otherwise NaN.
extern "C" void fcl_ask(bool wants_distance, const Models* models, const Trial* trials,
                        float* answers, size_t count) {
  const fcl::Transform3d home = fcl::Transform3d::Identity();
  for (size_t at = 0; at < count; ++at) {
    const auto& [x, y, z, w] = trials[at].rotation;
    fcl::Transform3d pose = home;
    pose.linear() = fcl::Quaterniond(w, x, y, z).normalized().toRotationMatrix();
    pose.translation() = fcl::Vector3f(trials[at].translation).cast<double>();
    if (wants_distance) {
      fcl::DistanceResultd result;
      fcl::distance<double>(&models->swept_spheres, home, &models->swept_spheres, pose,
                            fcl::DistanceRequestd(true), result);
      answers[at] = result.min_distance;
    } else {
      fcl::CollisionResultd result;
      fcl::collide<double>(&models->boxes, home, &models->boxes, pose, fcl::CollisionRequestd(),
                           result);
      answers[at] = result.isCollision() ? 0 : NAN;
    }
  }
}
