"""One launch of a linked program with every kind of argument. Needs PyOpenCL."""

import numpy as np
import pyopencl as cl

LIBRARY = "float scaled(float x, float by) { return x * by + BIAS; }"
KERNEL = """
float scaled(float x, float by);
kernel void blend(global float* whole, global const float* tail, global float* again,
                  local float* row, float by, read_only image2d_t picture, sampler_t sampler,
                  write_only image2d_t copy, global int* absent) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const int i = at.y * 16 + at.x;
  const float4 pixel = read_imagef(picture, sampler, at + 1);
  row[get_local_id(0)] = tail[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  whole[i] = scaled(row[7 - get_local_id(0)], by) + pixel.x;
  again[256 + i] = get_group_id(1) == 5 ? 100.0f : pixel.y;
  write_imagef(copy, at, pixel * by);
}
"""


def main() -> None:
    context = cl.create_some_context(False)
    queue = cl.CommandQueue(context)
    units = [cl.Program(context, text).compile("-DBIAS=0.25f") for text in (LIBRARY, KERNEL)]
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    values = np.linspace(1, 2, 2048, dtype=np.float32)
    whole = cl.Buffer(context, flags, hostbuf=values)
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    create_image = getattr(cl, "create_image", cl.Image)
    picture, copy = (create_image(context, flags, rgba, (16, 8), hostbuf=values) for _ in range(2))
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    tail = whole.get_sub_region(4096, 4096)
    arguments = [
        whole,
        tail,
        whole,
        cl.LocalMemory(32),
        np.float32(3),
        picture,
        sampler,
        copy,
        None,
    ]
    cl.link_program(context, units).blend(queue, (16, 8), (8, 1), *arguments).wait()


if __name__ == "__main__":
    main()
