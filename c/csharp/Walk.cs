// The ray, the crater and the walk of c/example/walk.c, from C#.

using System;
using System.Globalization;
using Ridgecast;
using static Ridgecast.Native;

static unsafe class Walk
{
    const string Recipe = @"version = 1
landscape = 'hills'
seed = 7
[[scatter]]
kind = 'fir'
density = 20
model = 'conifer'";

    static RidgecastVec3 Vec3(double x, double y, double z) => new RidgecastVec3 { x = x, y = y, z = z };

    static int Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        RidgecastGeometry* terrain, forest, capsule;
        fixed (byte* recipe = Utf8(Recipe)) Check(ridgecast_terrain_from_text(recipe, &terrain));
        Check(ridgecast_forest_new(terrain, &forest));
        ridgecast_geometry_free(terrain);

        var window = new RidgecastRegion();
        window.size[0] = window.size[1] = 21;
        var trees = new RidgecastObject[1000];
        trees[0] = RidgecastObject.New();
        UIntPtr count, dropped;
        fixed (RidgecastObject* list = trees)
            Check(ridgecast_terrain_objects(forest, window, list, (UIntPtr)trees.Length, &count));
        Console.WriteLine($"{count} trees, the first at {trees[0].position.x:F1}, {trees[0].position.y:F1}");

        var crater = RidgecastEdit.New();
        crater.kind = RIDGECAST_EDIT_CRATER;
        crater.centre[0] = crater.centre[1] = 100;
        crater.radius = 40;
        crater.metres = 10;
        RidgecastRegion changed;
        Check(ridgecast_edit(forest, &crater, &changed));
        Console.WriteLine($"the crater moved {changed.size[0]} x {changed.size[1]} samples");

        var down = new RidgecastRay { origin = Vec3(100, 100, 5000), direction = Vec3(0, 0, -1) };
        down.max_distance = double.PositiveInfinity;
        var hit = RidgecastHit.New();
        Check(ridgecast_cast_ray(forest, &down, null, &hit));
        string met = hit.part.has_cell ? "ground" : "a tree";
        Console.WriteLine($"a ray meets {met} at a height of {hit.point.z:F2}");

        RidgecastCharacter* walker;
        Check(ridgecast_convex_capsule(0.4, 0.5, &capsule));
        Check(ridgecast_character_new(capsule, null, &walker));
        var moved = RidgecastMovement.New();
        moved.pose.translation = Vec3(100, 100, hit.point.z + 1);
        moved.pose.quaternion[3] = 1;

        var options = RidgecastStreamerOptions.New();
        Check(ridgecast_streamer_options_default(&options));
        options.cells = (UIntPtr)16;
        options.levels = 3;
        RidgecastStreamer* streamer;
        RidgecastChunkUpdate* update;
        Check(ridgecast_streamer_new(&options, &streamer));
        Check(ridgecast_streamer_settle(streamer, forest, moved.pose.translation, &update));
        Check(ridgecast_chunk_update_counts(update, &dropped, &count));
        ulong triangles = 0;
        for (ulong index = 0; index < (ulong)count; index++)
        {
            var chunk = RidgecastChunk.New();
            Check(ridgecast_chunk_update_added(update, (UIntPtr)index, &chunk));
            triangles += (ulong)chunk.triangle_count;
        }
        ridgecast_chunk_update_free(update);
        Console.WriteLine($"{triangles} triangles to draw");

        for (int frame = 0; frame < 300; frame++)
            Check(ridgecast_character_move_and_slide(walker, forest, &moved.pose, Vec3(0.1, 0, -0.2), null, &moved));
        RidgecastVec3 end = moved.pose.translation;
        Console.WriteLine($"the walker ends at {end.x:F2}, {end.y:F2}, {end.z:F2}");

        ridgecast_streamer_free(streamer);
        ridgecast_character_free(walker);
        ridgecast_geometry_free(capsule);
        ridgecast_geometry_free(forest);

        try
        {
            Check(ridgecast_convex_sphere(-1, &capsule));
            return 1;
        }
        catch (RidgecastException error)
        {
            return error.Status == RIDGECAST_INVALID_VALUE && error.Message.Contains("radius") ? 0 : 1;
        }
    }
}
