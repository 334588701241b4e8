// A small game loop: endless ground with trees, its chunks, a crater, a ray and a walking character.

#include <math.h>
#include <ridgecast.h>
#include <stdio.h>
#include <stdlib.h>

static void check(RidgecastStatus status) {
    if (status != RIDGECAST_OK) {
        fprintf(stderr, "error: %s\n", ridgecast_last_error());
        exit(1);
    }
}

// A game would delete the dropped meshes and upload the added ones. This counts their triangles.
static size_t draw(RidgecastChunkUpdate *update) {
    size_t dropped, added, triangles = 0;
    check(ridgecast_chunk_update_counts(update, &dropped, &added));
    for (size_t index = 0; index < dropped; index++) {
        RidgecastChunkKey key;
        check(ridgecast_chunk_update_dropped(update, index, &key));
    }
    for (size_t index = 0; index < added; index++) {
        RidgecastChunk chunk = RIDGECAST_INIT(RidgecastChunk);
        check(ridgecast_chunk_update_added(update, index, &chunk));
        triangles += chunk.triangle_count;
    }
    ridgecast_chunk_update_free(update);
    return triangles;
}

int main(void) {
    RidgecastGeometry *terrain, *forest;
    check(ridgecast_terrain_from_text("version = 1\n"
                                      "landscape = 'hills'\n"
                                      "seed = 7\n"
                                      "[[scatter]]\n"
                                      "kind = 'fir'\n"
                                      "density = 20\n"
                                      "model = 'conifer'\n",
                                      &terrain));
    check(ridgecast_forest_new(terrain, &forest));
    ridgecast_geometry_free(terrain);

    // A call without room says how long the list is.
    RidgecastRegion window = {{0, 0}, {21, 21}};
    size_t count;
    RidgecastStatus status = ridgecast_terrain_objects(forest, window, NULL, 0, &count);
    if (status != RIDGECAST_SHORT_BUFFER) check(status);
    RidgecastObject *trees = calloc(count + 1, sizeof *trees);
    if (!trees) return 1;
    trees->struct_size = sizeof *trees;
    check(ridgecast_terrain_objects(forest, window, trees, count, &count));
    printf("%zu trees, the first at %.1f, %.1f\n", count, trees->position.x, trees->position.y);
    free(trees);

    RidgecastEdit crater = RIDGECAST_INIT(RidgecastEdit);
    crater.kind = RIDGECAST_EDIT_CRATER;
    crater.centre[0] = crater.centre[1] = 100;
    crater.radius = 40;
    crater.metres = 10;
    RidgecastRegion changed;
    check(ridgecast_edit(forest, &crater, &changed));
    printf("the crater moved %u x %u samples\n", changed.size[0], changed.size[1]);

    RidgecastRay down = {{100, 100, 5000}, {0, 0, -1}, INFINITY};
    RidgecastHit hit = RIDGECAST_INIT(RidgecastHit);
    check(ridgecast_cast_ray(forest, &down, NULL, &hit));
    printf("a ray meets %s at a height of %.2f\n", hit.part.has_cell ? "ground" : "a tree", hit.point.z);

    RidgecastGeometry *capsule;
    RidgecastCharacter *walker;
    check(ridgecast_convex_capsule(0.4, 0.5, &capsule));
    check(ridgecast_character_new(capsule, NULL, &walker));
    RidgecastMovement moved = RIDGECAST_INIT(RidgecastMovement);
    moved.pose = (RidgecastPose){{100, 100, hit.point.z + 1}, {0, 0, 0, 1}};

    RidgecastStreamerOptions options = RIDGECAST_INIT(RidgecastStreamerOptions);
    check(ridgecast_streamer_options_default(&options));
    options.cells = 16;
    options.levels = 3;
    RidgecastStreamer *streamer;
    RidgecastChunkUpdate *update;
    check(ridgecast_streamer_new(&options, &streamer));
    check(ridgecast_streamer_settle(streamer, forest, moved.pose.translation, &update));
    printf("%zu triangles to draw\n", draw(update));

    for (int frame = 0; frame < 300; frame++) {
        RidgecastVec3 motion = {0.1, 0, -0.2};
        check(ridgecast_character_move_and_slide(walker, forest, &moved.pose, motion, NULL, &moved));
        check(ridgecast_streamer_update(streamer, forest, moved.pose.translation, &update));
        draw(update);
    }
    RidgecastVec3 end = moved.pose.translation;
    printf("the walker ends at %.2f, %.2f, %.2f\n", end.x, end.y, end.z);

    ridgecast_streamer_free(streamer);
    ridgecast_character_free(walker);
    ridgecast_geometry_free(capsule);
    ridgecast_geometry_free(forest);
    return moved.has_ground ? 0 : 1;
}
