//! about Value noise from the usual fract(sin(x) * 43758) hash, written as bytes.
//! kernel clouds
//! global 128 64
//! local 16 8
//! arg buffer uchar 8192 fill 0
//! arg float 0.173
//! expect clean
float lattice(float2 p) { const float v = sin(p.x * 12.9898f + p.y * 78.233f) * 43758.5453f; return v - floor(v); }
__kernel void clouds(__global uchar* image, float scale) {
  float2 p = (float2)((float)get_global_id(0), (float)get_global_id(1)) * scale;
  float sum = 0.0f, gain = 0.5f;
  for (int octave = 0; octave < 3; ++octave, p *= 2.03f, gain *= 0.5f) {
    const float2 c = floor(p), f = smoothstep(0.0f, 1.0f, p - c);
    sum += gain * mix(mix(lattice(c), lattice(c + (float2)(1, 0)), f.x),
                      mix(lattice(c + (float2)(0, 1)), lattice(c + 1.0f), f.x), f.y);
  }
  image[get_global_id(1) * 128 + get_global_id(0)] = convert_uchar_sat(sum * 290.0f);
}
