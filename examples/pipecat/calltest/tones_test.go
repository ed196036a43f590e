package calltest

import (
	"encoding/binary"
	"math"
	"math/cmplx"
	"slices"
)

// keysIn returns the key whose pair of tones sounds in each chunk that has one.
func keysIn(sound []byte) []rune {
	var keys []rune
	for chunk := range slices.Chunk(sound, chunkBytes) {
		row := toneIn(chunk, 697, 770, 852, 941)
		column := toneIn(chunk, 1209, 1336, 1477)
		if row >= 0 && column >= 0 {
			keys = append(keys, rune("123456789*0#"[3*row+column]))
		}
	}
	return keys
}

// toneIn returns the index of the frequency that holds over a quarter of the chunk's energy, or -1.
func toneIn(chunk []byte, frequencies ...float64) int {
	return slices.IndexFunc(frequencies, func(frequency float64) bool {
		var sum complex128
		var energy float64
		for at := 0; at < len(chunk); at += 2 {
			sample := float64(int16(binary.LittleEndian.Uint16(chunk[at:])))
			sum += cmplx.Rect(sample, 2*math.Pi*frequency*float64(at)/bytesPerSecond)
			energy += sample * sample
		}
		return math.Pow(cmplx.Abs(sum), 2)/(chunkBytes/4) > energy/4
	})
}
