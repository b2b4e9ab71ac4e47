# Try it with `lfbench check-codec examples/codec`. docs/submitting-a-codec.md explains each key.
name: dct4d
format: ppm
encode: python {package}/dct4d.py encode {input} {bitstream} {rows} {columns} {height} {width} {bit_depth}
  --step {quality} --reconstruction {reconstruction}
decode: python {package}/dct4d.py decode {bitstream} {output} {rows} {columns} {height} {width} {bit_depth}
quality: {finest: 0.5, coarsest: 2000, scale: log}
