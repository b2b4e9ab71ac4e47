"""The published weights of the learned metrics."""

from lfbench.networks.weights import Weights

VGG16 = Weights(
    id="vgg16",
    file="vgg16.tv_in1k.safetensors",
    sha256="57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
    origin="torchvision, as model.safetensors of timm/vgg16.tv_in1k on Hugging Face (BSD-3-Clause)",
    hub=("timm/vgg16.tv_in1k", "model.safetensors"),
)
ALEXNET = Weights(
    id="alexnet",
    file="alexnet-owt-7be5be79.pth",
    sha256="7be5be791159472b1fbf3c69796f7cb30dca7ad8466c2df70058c37116cdee02",
    origin="torchvision, as its AlexNet trained on ImageNet (BSD-3-Clause)",
    url="https://download.pytorch.org/models/alexnet-owt-7be5be79.pth",
)
LPIPS_VGG = Weights(
    id="lpips-vgg",
    file="lpips-vgg-v0.1.pth",
    sha256="a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868",
    origin="the authors' package lpips 0.1.4 (BSD-2-Clause)",
    wheel=("lpips", "lpips/weights/v0.1/vgg.pth"),
)
LPIPS_ALEX = Weights(
    id="lpips-alex",
    file="lpips-alex-v0.1.pth",
    sha256="df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0",
    origin=LPIPS_VGG.origin,
    wheel=("lpips", "lpips/weights/v0.1/alex.pth"),
)
DISTS = Weights(
    id="dists",
    file="dists.pt",
    sha256="f5e65c96230b7f6ca995691647d482237e4cab8a50c5c4a5784f219ef0748218",
    origin="the authors' package dists-pytorch 0.1 (MIT)",
    wheel=("dists-pytorch", "DISTS_pytorch/weights.pt"),
)
ST_LPIPS_VGG = Weights(
    id="st-lpips-vgg",
    file="vgg_shift_tolerant.pth",
    sha256="44597da68f49c1837c100ff52299050f274d102eb102e5837178c79be6f0e250",
    origin="the authors' package stlpips-pytorch 0.0.2 (BSD-2-Clause)",
    wheel=("stlpips-pytorch", "stlpips_pytorch/weights/vST0.0/vgg_shift_tolerant.pth"),
)
ST_LPIPS_ALEX = Weights(
    id="st-lpips-alex",
    file="alex_shift_tolerant.pth",
    sha256="b356b382f96010f77d085ee8343ecd9fd322d0a56e8de2b2d0549fafcad8b9ee",
    origin=ST_LPIPS_VGG.origin,
    wheel=("stlpips-pytorch", "stlpips_pytorch/weights/vST0.0/alex_shift_tolerant.pth"),
)
