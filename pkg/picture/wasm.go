package picture

import (
	"context"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/gen2brain/avif"
	"github.com/gen2brain/heic"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// Both libraries prefer a system library to their WebAssembly, which would make pixels depend on the machine, and let a
// damaged file crash the process. Their only switch is a build tag, which a plain go install lacks, so we set their variables.
var (
	//go:linkname heicUsesSystem github.com/gen2brain/heic.dynamic
	heicUsesSystem bool
	//go:linkname heicRuntime github.com/gen2brain/heic.rt
	heicRuntime wazero.Runtime
	//go:linkname avifUsesSystem github.com/gen2brain/avif.dynamic
	avifUsesSystem bool
	//go:linkname avifRuntime github.com/gen2brain/avif.rtd
	avifRuntime wazero.Runtime
)

// Each is compiled when its first file turns up. Every picture then gets an instance of its own.
var (
	startHEIC = sync.OnceFunc(func() {
		heicUsesSystem = false
		heic.Init()
		heicRuntime = sandbox{heicRuntime}
	})
	startAVIF = sync.OnceFunc(func() {
		avifUsesSystem = false
		avif.InitDecoder()
		avifRuntime = sandbox{avifRuntime}
	})
)

// sandbox withholds our standard output and error, which the libraries would hand to their instances.
type sandbox struct{ wazero.Runtime }

func (s sandbox) InstantiateModule(ctx context.Context, code wazero.CompiledModule, _ wazero.ModuleConfig) (api.Module, error) {
	allocate := func(_, _ uint64) experimental.LinearMemory { return new(linearMemory) }
	ctx = experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(allocate))
	module, err := s.Runtime.InstantiateModule(ctx, code, wazero.NewModuleConfig())
	return instance{module}, err
}

// instance ignores calls of free. The libraries free the picture that they return, which overwrites its first pixels.
type instance struct{ api.Module }

func (m instance) ExportedFunction(name string) api.Function {
	if name == "free" {
		return doNothing{}
	}
	return m.Module.ExportedFunction(name)
}

type doNothing struct{ api.Function }

func (doNothing) Call(context.Context, ...uint64) ([]uint64, error) { return nil, nil }

// linearMemory grows in few steps. Each may start a collection, which stops all cores until no WebAssembly is running.
type linearMemory []byte

func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(cap(*m)) {
		*m = append(make([]byte, 0, size+min(3*size, 1<<29)), *m...)
	}
	*m = (*m)[:size]
	return *m
}

// Free leaves the memory to the collector, as the picture lies in it.
func (*linearMemory) Free() {}
