// Prints the answers to the calls of crates/ridgecast-c/examples/answers.rs, which must have the same bits.
// It also holds batches and threads to single queries. With a recipe as its argument, it prints that one's golden hash.

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <ridgecast.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, int line) {
    if (!holds) {
        fprintf(stderr, "answers.c:%d fails; the last error is '%s'\n", line, ridgecast_last_error());
        exit(1);
    }
}
#define REQUIRE(condition) require(condition, __LINE__)
#define OK(...) REQUIRE((__VA_ARGS__) == RIDGECAST_OK)
#define XYZ(vector) (vector).x, (vector).y, (vector).z
#define SHOW(label, ...) show(label, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))
#define WORD(flag) ((flag) ? "true" : "false")

static const RidgecastPose IDENTITY = {{0, 0, 0}, {0, 0, 0, 1}};
static const uint64_t FNV_START = 0xcbf29ce484222325;

static void show(const char *label, const double *numbers, size_t count) {
    printf("%s", label);
    for (size_t index = 0; index < count; index++) {
        uint64_t bits;
        memcpy(&bits, numbers + index, sizeof bits);
        printf(" %016" PRIx64, bits);
    }
    printf("\n");
}

static uint64_t hash_of(uint64_t hash, const void *words, size_t count) {
    for (size_t at = 0; at < 4 * count; at++) hash = (hash ^ ((const uint8_t *)words)[at]) * 0x100000001b3;
    return hash;
}

static void show_hash(const char *label, const void *words, size_t count) {
    printf("%s %016" PRIx64 "\n", label, hash_of(FNV_START, words, count));
}

static void show_at(const char *label, double number, RidgecastVec3 first, RidgecastVec3 second, RidgecastPart part) {
    SHOW(label, number, XYZ(first), XYZ(second), part.instance, part.triangle, part.object.rule, part.cell[0],
         part.cell[1], part.object.cell[0], part.object.cell[1]);
}

static void show_contacts(const RidgecastContact *contacts, size_t count) {
    for (const RidgecastContact *each = contacts; each < contacts + count; each++) {
        show_at("contact", each->depth, each->first, each->second, each->part);
        SHOW("normal", XYZ(each->normal));
    }
}

static void show_added(RidgecastChunkUpdate *update, size_t count) {
    for (size_t index = 0; index < count; index++) {
        RidgecastChunk chunk = RIDGECAST_INIT(RidgecastChunk);
        OK(ridgecast_chunk_update_added(update, index, &chunk));
        SHOW("chunk", XYZ(chunk.origin), XYZ(chunk.centre), chunk.error, chunk.spacing, chunk.range[1]);
        size_t vertices = chunk.vertex_count;
        show_hash("array", chunk.positions, 3 * vertices);
        show_hash("array", chunk.normals, 3 * vertices);
        show_hash("array", chunk.uvs, 2 * vertices);
        show_hash("array", chunk.morph_heights, vertices);
        show_hash("array", chunk.morph_normals, 3 * vertices);
        show_hash("array", chunk.heights, chunk.side * chunk.side);
        show_hash("array", chunk.colours, 3 * vertices);
        show_hash("array", chunk.materials, chunk.material_count * vertices);
        show_hash("array", chunk.triangles, 3 * chunk.triangle_count);
    }
    ridgecast_chunk_update_free(update);
}

static RidgecastVec3 raised(RidgecastVec3 point, double metres) {
    return (RidgecastVec3){point.x, point.y, point.z + metres};
}

static void ask_rays(const RidgecastGeometry *geometry, RidgecastVec3 at, const RidgecastQueryOptions *options) {
    enum { RAYS = 40 };
    RidgecastRay rays[RAYS];
    for (int index = 0; index < RAYS; index++) {
        RidgecastVec3 direction = {(index % 7 - 3) / 16.0, (index / 7 - 3) / 32.0, -1};
        rays[index] = (RidgecastRay){raised(at, 30), direction, 10 + 2 * index};
    }
    RidgecastHit batch[RAYS] = {RIDGECAST_INIT(RidgecastHit)}, all[64] = {RIDGECAST_INIT(RidgecastHit)};
    bool blocked[RAYS], is_blocked;
    float distances[RAYS];
    OK(ridgecast_cast_rays(geometry, rays, RAYS, options, batch, RAYS));
    OK(ridgecast_cast_rays_any(geometry, rays, RAYS, options, blocked, RAYS));
    OK(ridgecast_ray_distances(geometry, rays, RAYS, options, distances, RAYS));
    for (int index = 0; index < RAYS; index++) {
        RidgecastHit hit = RIDGECAST_INIT(RidgecastHit);
        OK(ridgecast_cast_ray(geometry, rays + index, options, &hit));
        OK(ridgecast_cast_ray_any(geometry, rays + index, options, &is_blocked));
        REQUIRE(batch[index].distance == hit.distance && distances[index] == (float)hit.distance);
        REQUIRE(batch[index].is_hit == hit.is_hit && blocked[index] == hit.is_hit && is_blocked == hit.is_hit);
        if (!hit.is_hit) {
            printf("miss\n");
            continue;
        }
        show_at("hit", hit.distance, hit.point, hit.normal, hit.part);
        RidgecastRay spawned;
        OK(ridgecast_hit_spawn(batch + index, (RidgecastVec3){0, 0, 1}, &spawned));
        SHOW("spawn", hit.barycentric[0], hit.barycentric[1], hit.barycentric[2], XYZ(spawned.origin));
        size_t count;
        OK(ridgecast_cast_ray_all(geometry, rays + index, options, all, 64, &count));
        for (size_t each = 0; each < count; each++) {
            const char *kinds[] = {[RIDGECAST_CROSSING_ENTERING] = "Entering",
                                   [RIDGECAST_CROSSING_LEAVING] = "Leaving",
                                   [RIDGECAST_CROSSING_TOUCHING] = "Touching"};
            printf("%s\n", kinds[all[each].crossing]);
            SHOW("crossing", all[each].distance);
        }
    }
}

// Every query, around a point on the surface.
static void ask(const RidgecastGeometry *geometry, RidgecastVec3 at, const RidgecastQueryOptions *options) {
    ask_rays(geometry, at, options);
    RidgecastClosestPoint closest = RIDGECAST_INIT(RidgecastClosestPoint);
    OK(ridgecast_closest_point(geometry, raised(at, 4), options, &closest));
    show_at("closest", closest.distance, closest.point, closest.point, closest.part);
    RidgecastSignedDistance side = RIDGECAST_INIT(RidgecastSignedDistance);
    OK(ridgecast_signed_distance(geometry, raised(at, -0.25), options, &side));
    show_at("signed", side.distance, side.point, side.gradient, side.part);

    RidgecastGeometry *shape;
    OK(ridgecast_convex_cuboid((RidgecastVec3){0.5, 0.7, 0.9}, &shape));
    RidgecastPose pose = {at, {0.1, 0.2, 0.3, 0.9}};
    bool is_inside, touches;
    OK(ridgecast_contains(geometry, raised(at, -0.25), options, &is_inside));
    OK(ridgecast_overlaps(geometry, shape, &pose, 0.125, options, &touches));
    printf("%s %s\n", WORD(is_inside), WORD(touches));
    RidgecastContact contacts[256] = {RIDGECAST_INIT(RidgecastContact)};
    size_t count;
    OK(ridgecast_contacts(geometry, shape, &pose, 0.125, options, contacts, 256, &count));
    show_contacts(contacts, count);

    RidgecastSweep sweep = {sizeof sweep, pose, {0.25, 0, -20}, {0, 0, 0}, 0.125};
    sweep.pose.translation = raised(at, 4);
    for (; sweep.turn.y <= 200; sweep.turn.y += 200) {
        RidgecastImpact impact = RIDGECAST_INIT(RidgecastImpact);
        OK(ridgecast_sweep(geometry, shape, &sweep, options, &impact));
        REQUIRE(impact.is_hit);
        show_at("impact", impact.fraction, impact.point, impact.normal, impact.part);
    }
    RidgecastSeparation apart = RIDGECAST_INIT(RidgecastSeparation);
    OK(ridgecast_distance(geometry, &IDENTITY, shape, &sweep.pose, &apart));
    show_at("distance", apart.distance, apart.first, apart.second, apart.first_part);
    OK(ridgecast_intersects(geometry, &IDENTITY, shape, &pose, &touches));
    printf("%s\n", WORD(touches));
    ridgecast_geometry_free(shape);
}

static void ask_and_free(RidgecastGeometry *geometry, RidgecastVec3 at) {
    ask(geometry, at, NULL);
    ridgecast_geometry_free(geometry);
}

static RidgecastVec3 ground(RidgecastGeometry *terrain) {
    RidgecastRegion region = {{-3, 2}, {33, 21}}, changed;
    static float values[33 * 21 * 16];
    const char *maps[] = {"materials", "colour", "normal", "slope", "catchment", "water", "flow"};
    for (int index = 0; index < 7; index++) {
        size_t channels;
        OK(ridgecast_map_channels(maps[index], &channels));
        OK(ridgecast_terrain_map(terrain, maps[index], region, values, sizeof values / sizeof *values));
        show_hash(maps[index], values, 33 * 21 * channels);
    }
    RidgecastEdit edits[] = {
        {.kind = RIDGECAST_EDIT_RAISE, .centre = {100, 90}, .radius = 50, .metres = 4},
        {.kind = RIDGECAST_EDIT_LOWER, .centre = {100, 90}, .radius = 40, .metres = 3},
        {.kind = RIDGECAST_EDIT_FLATTEN, .centre = {100, 90}, .radius = 15, .metres = 80, .blend = 25},
        {.kind = RIDGECAST_EDIT_CRATER, .centre = {100, 90}, .radius = 30, .metres = 2},
        {.kind = RIDGECAST_EDIT_STAMP, .heights = (float[]){1, 2, 3, 4, 5, 6}, .height_count = 6, .region = {{20, 3}, {3, 2}}},
        {.kind = RIDGECAST_EDIT_HOLE, .centre = {250, 150}, .radius = 11},
    };
    for (int index = 0; index < 6; index++) {
        edits[index].struct_size = sizeof(RidgecastEdit);
        OK(ridgecast_edit(terrain, edits + index, &changed));
        printf("changed [%" PRId64 ", %" PRId64 "] [%u, %u]\n", changed.origin[0], changed.origin[1], changed.size[0],
               changed.size[1]);
    }
    OK(ridgecast_terrain_heights(terrain, region, values, 33 * 21));
    show_hash("heights", values, 33 * 21);
    RidgecastVec3 on_ground = {103, 92, 0}, normal;
    OK(ridgecast_height_at(terrain, 103, 92, &on_ground.z));
    OK(ridgecast_normal_at(terrain, 103, 92, &normal));
    SHOW("ground", XYZ(on_ground), XYZ(normal));
    ask(terrain, on_ground, NULL);

    RidgecastLattice lattice;
    RidgecastGeometry *field;
    OK(ridgecast_lattice(terrain, &lattice));
    OK(ridgecast_height_field_new(values, 33 * 21, region, lattice, &field));
    ask_and_free(field, on_ground);
    return on_ground;
}

static void scatter(const RidgecastGeometry *terrain) {
    static RidgecastObject objects[9999] = {RIDGECAST_INIT(RidgecastObject)};
    size_t count, length;
    OK(ridgecast_terrain_objects(terrain, (RidgecastRegion){{0, 0}, {40, 40}}, objects, 9999, &count));
    for (RidgecastObject *each = objects; each < objects + count; each++) {
        char kind[16];
        OK(ridgecast_terrain_rule_kind(terrain, each->id.rule, kind, sizeof kind, &length));
        printf("%s [%" PRId64 ", %" PRId64 "]\n", kind, each->id.cell[0], each->id.cell[1]);
        SHOW("object", XYZ(each->position), each->yaw, each->scale);
    }
    RidgecastGeometry *forest;
    bool was_there;
    OK(ridgecast_forest_new(terrain, &forest));
    ask(forest, objects->position, NULL);
    OK(ridgecast_terrain_remove_object(forest, objects->id, &was_there));
    REQUIRE(was_there);
    ask_and_free(forest, objects->position);
}

static void stream(const RidgecastGeometry *terrain, RidgecastVec3 viewer) {
    RidgecastChunkUpdate *update;
    OK(ridgecast_terrain_build_chunk(terrain, (RidgecastChunkKey){1, {-1, 2}}, 8, true, true, &update));
    show_added(update, 1);
    RidgecastStreamerOptions options = RIDGECAST_INIT(RidgecastStreamerOptions);
    OK(ridgecast_streamer_options_default(&options));
    options.cells = 8, options.levels = 2, options.workers = 0, options.has_surface = true;
    options.metres = 0.5, options.reach = 100;
    RidgecastStreamer *streamer;
    OK(ridgecast_streamer_new(&options, &streamer));
    for (int stop = 0; stop < 2; stop++, viewer.x -= 400) {
        size_t dropped, added;
        OK(ridgecast_streamer_settle(streamer, terrain, viewer, &update));
        OK(ridgecast_chunk_update_counts(update, &dropped, &added));
        printf("%zu dropped, %zu added\n", dropped, added);
        for (size_t index = 0; index < dropped; index++) {
            RidgecastChunkKey key;
            OK(ridgecast_chunk_update_dropped(update, index, &key));
            int64_t side = 8 << key.level;
            printf("%u [%" PRId64 ", %" PRId64 "]\n", key.level, key.index[0] * side, key.index[1] * side);
        }
        show_added(update, added);
    }
    ridgecast_streamer_free(streamer);
}

static void solids_and_scene(void) {
    const RidgecastVec3 corners[] = {{-9, -9, 0}, {9, -9, 1}, {0, 9, -1}, {0, 0, -9}}, zero = {0, 0, 0};
    const float first_vertices[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, -1};
    const uint32_t triangles[] = {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0};
    RidgecastGeometry *mesh, *shape, *scene;
    OK(ridgecast_mesh_new(first_vertices, 4, triangles, 4, NULL, &mesh));
    OK(ridgecast_mesh_update_f64(mesh, &corners->x, 4));
    ask(mesh, zero, NULL);
    OK(ridgecast_convex_hull(corners, 4, &shape));
    ask_and_free(shape, zero);
    OK(ridgecast_convex_cylinder(2, 0.5, &shape));
    ask_and_free(shape, raised(zero, 0.5));

    int64_t floor, sphere, ball;
    OK(ridgecast_scene_new(0.125, &scene));
    OK(ridgecast_convex_sphere(1, &shape));
    OK(ridgecast_scene_add_geometry(scene, mesh, &floor));
    OK(ridgecast_scene_add_geometry(scene, shape, &sphere));
    ridgecast_geometry_free(mesh);
    ridgecast_geometry_free(shape);
    RidgecastInstance instance = RIDGECAST_INIT(RidgecastInstance);
    OK(ridgecast_instance_default(scene, floor, &instance));
    instance.scale = (RidgecastVec3){2, 3, 1};
    OK(ridgecast_scene_insert(scene, &instance, &ball));
    OK(ridgecast_instance_default(scene, sphere, &instance));
    instance.pose.translation.z = 0.5, instance.is_moving = true;
    instance.layers = 2, instance.group = 5, instance.environment = 3;
    OK(ridgecast_scene_insert(scene, &instance, &ball));
    for (int filter = 0; filter < 4; filter++) {
        RidgecastQueryOptions options = RIDGECAST_INIT(RidgecastQueryOptions);
        OK(ridgecast_query_options_default(&options));
        if (filter == 1) options.layers = 1;
        if (filter == 2) options.exclude_group = 5;
        if (filter == 3) options.environment = 4;
        ask(scene, zero, &options);
    }
    for (int frame = 0; frame < 3; frame++) {
        instance.pose.translation.z = (double[]){0.75, 0.5, 9}[frame];
        OK(ridgecast_scene_set_poses(scene, &ball, &instance.pose, 1));
        OK(ridgecast_scene_collide(scene));
        RidgecastPair pair = {0, 0};
        RidgecastContact contacts[16] = {RIDGECAST_INIT(RidgecastContact)};
        size_t pairs, began, ended, count;
        OK(ridgecast_scene_collisions(scene, &pair, 1, &pairs));
        OK(ridgecast_scene_began(scene, &pair, 1, &began));
        OK(ridgecast_scene_ended(scene, &pair, 1, &ended));
        REQUIRE(pair.first == 0 && pair.second == ball);
        printf("%zu pairs, %zu began, %zu ended\n", pairs, began, ended);
        OK(ridgecast_scene_contacts(scene, contacts, 16, &count));
        show_contacts(contacts, count);
    }
    ridgecast_geometry_free(scene);
}

static void walk(const RidgecastGeometry *terrain, RidgecastVec3 on_ground) {
    RidgecastGeometry *capsule, *ball;
    RidgecastCharacter *walker;
    RidgecastCharacterOptions options = RIDGECAST_INIT(RidgecastCharacterOptions);
    OK(ridgecast_convex_capsule(0.4, 0.5, &capsule));
    OK(ridgecast_character_options_default(capsule, &options));
    options.skin = 0.03, options.max_slope = 10;
    OK(ridgecast_character_new(capsule, &options, &walker));
    RidgecastMovement moved = {.struct_size = sizeof moved, .pose = {raised(on_ground, 1.5), {0, 0, 0, 1}}};
    for (int frame = 0; frame < 100; frame++) {
        RidgecastVec3 motion = {0.25, 0, -0.25};
        OK(ridgecast_character_move_and_slide(walker, terrain, &moved.pose, motion, NULL, &moved));
        printf("%s %s\n", WORD(moved.has_ground), WORD(moved.has_wall));
        SHOW("moved", XYZ(moved.pose.translation), XYZ(moved.ground_normal), XYZ(moved.wall));
    }
    bool has_changed;
    OK(ridgecast_convex_sphere(0.25, &ball));
    OK(ridgecast_character_change_shape(walker, terrain, &moved.pose, ball, NULL, &has_changed));
    REQUIRE(has_changed);
    SHOW("crouched", XYZ(moved.pose.translation));
    ridgecast_character_free(walker);
    ridgecast_geometry_free(capsule);
    ridgecast_geometry_free(ball);
}

// Several threads share one terrain, each with a batch of more than one block and with its own last error.
static void *share(void *terrain) {
    enum { RAYS = 70000 };
    RidgecastRay *rays = malloc(RAYS * sizeof *rays);
    float *distances = malloc(RAYS * sizeof *distances);
    REQUIRE(rays && distances && !*ridgecast_last_error());
    for (int index = 0; index < RAYS; index++)
        rays[index] = (RidgecastRay){{index % 300, -10 - index / 300, 9000}, {0, 0, -1}, INFINITY};
    OK(ridgecast_ray_distances(terrain, rays, RAYS, NULL, distances, RAYS));
    for (int index = 0; index < RAYS; index += 97) {
        RidgecastHit hit = RIDGECAST_INIT(RidgecastHit);
        OK(ridgecast_cast_ray(terrain, rays + index, NULL, &hit));
        REQUIRE(hit.is_hit && distances[index] == (float)hit.distance);
    }
    rays[66000].direction.z = 0;
    REQUIRE(ridgecast_ray_distances(terrain, rays, RAYS, NULL, distances, RAYS) == RIDGECAST_INVALID_VALUE);
    REQUIRE(strstr(ridgecast_last_error(), "rays[66000]: the ray's direction") != NULL);
    free(rays);
    free(distances);
    return NULL;
}

static void show_golden_hash(const RidgecastGeometry *terrain) {
    static float heights[301 * 203];
    RidgecastRegion windows[] = {{{-100, -60}, {301, 203}}, {{1LL << 35, -(1LL << 33)}, {301, 203}}};
    uint64_t hash = FNV_START;
    for (int index = 0; index < 2; index++) {
        OK(ridgecast_terrain_heights(terrain, windows[index], heights, 301 * 203));
        hash = hash_of(hash, heights, 301 * 203);
    }
    printf("%016" PRIx64 "\n", hash);
}

int main(int count, char **arguments) {
    REQUIRE(!strcmp(ridgecast_version(), RIDGECAST_VERSION));
    OK(ridgecast_set_threads(3));
    REQUIRE(ridgecast_set_threads(2) == RIDGECAST_INVALID_VALUE);
    RidgecastGeometry *terrain;
    OK(ridgecast_terrain_from_text(count > 1 ? arguments[1] : "version = 1\nlandscape = 'continent'\nseed = 7", &terrain));
    if (count > 1) {
        show_golden_hash(terrain);
    } else {
        RidgecastVec3 on_ground = ground(terrain);
        scatter(terrain);
        stream(terrain, on_ground);
        solids_and_scene();
        walk(terrain, on_ground);
        pthread_t threads[3];
        for (int index = 0; index < 3; index++) REQUIRE(!pthread_create(threads + index, NULL, share, terrain));
        for (int index = 0; index < 3; index++) REQUIRE(!pthread_join(threads[index], NULL));
    }
    ridgecast_geometry_free(terrain);
    return 0;
}
