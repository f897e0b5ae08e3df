package flash

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxProgramBytes is several times the size of glimpse.
const maxProgramBytes = 64 << 20

// architectures names each machine as a release's files do.
var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64", elf.EM_ARM: "armv7"}

// findProgram returns the glimpse for a machine, and where it was found. A release folder holds
// the archives that make dist builds, or the program itself, perhaps in a sub-folder.
func findProgram(folder string, machine elf.Machine) (program []byte, source string, err error) {
	arch, ok := architectures[machine]
	if !ok {
		return nil, "", fmt.Errorf("glimpse is not built for this box's processor, %v", machine)
	}
	for _, pattern := range []string{"glimpse_*_linux_" + arch + ".tar.gz", "glimpse", "*/glimpse"} {
		names, _ := fs.Glob(os.DirFS(folder), pattern) // Only a bad pattern fails.
		for _, name := range names {
			file := filepath.Join(folder, name)
			data, err := readProgram(file)
			if err != nil {
				return nil, "", fmt.Errorf("%s: %w", file, err)
			}
			switch matches, err := runsOn(data, machine); {
			case err != nil:
				return nil, "", fmt.Errorf("%s: the program is damaged: %w", file, err)
			case !matches:
			case program == nil:
				program, source = data, file
			case !bytes.Equal(program, data):
				return nil, "", fmt.Errorf("%s and %s are different builds for %s: keep one", source, file, arch)
			}
		}
	}
	if program == nil {
		return nil, "", fmt.Errorf("%s holds no glimpse for %s: run make dist, or give --release", folder, arch)
	}
	return program, source, nil
}

// readProgram returns nothing for a folder, or for an archive without glimpse in it.
func readProgram(file string) ([]byte, error) {
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return nil, err
	}
	if !strings.HasSuffix(file, ".tar.gz") {
		return os.ReadFile(file)
	}
	packed, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	var program []byte
	for archive := tar.NewReader(unpacked); ; {
		switch header, err := archive.Next(); {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, unpacked) // The checksum is at the very end.
			return program, err
		case err != nil:
			return nil, err
		case path.Base(header.Name) == "glimpse":
			if program, err = io.ReadAll(io.LimitReader(archive, maxProgramBytes)); err != nil {
				return nil, err
			}
		}
	}
}

func runsOn(program []byte, machine elf.Machine) (bool, error) {
	if !bytes.HasPrefix(program, []byte(elf.ELFMAG)) {
		return false, nil
	}
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return false, err
	}
	for _, segment := range file.Progs {
		if segment.Off+segment.Filesz > uint64(len(program)) {
			return false, io.ErrUnexpectedEOF
		}
	}
	return file.Machine == machine, nil
}
