"""`python -m lanewise` says which devices this copy can use, and why it cannot use the others."""

from . import __version__, _core, devices

if __name__ == "__main__":
    architectures = _core.cuda_architectures()
    print(f"Lanewise {__version__}" + (f", with CUDA kernels for {architectures}" if architectures else ""))
    for device in devices():
        print(f"{device.label:8}{device.name}")
    for kind in (_core.DeviceKind.cuda, _core.DeviceKind.sim):
        try:
            _core.Place(kind, 0).wait()
        except ValueError as reason:
            print(f"{kind.name:8}{reason}")
