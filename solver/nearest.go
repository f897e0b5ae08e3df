package solver

// nearest returns the indices of the k smallest distances, in no order, leaving out those that skip
// marks. It works in indices, which is as long as distances.
func nearest(indices []int, distances []float32, skip []bool, k int) []int {
	indices = indices[:0]
	for i := range distances {
		if skip == nil || !skip[i] {
			indices = append(indices, i)
		}
	}
	// Quickselect, with Hoare's partition, which splits equal distances evenly.
	for low, high := 0, len(indices)-1; low < k && k <= high; {
		pivot := distances[indices[(low+high)/2]]
		i, j := low, high
		for i <= j {
			for distances[indices[i]] < pivot {
				i++
			}
			for distances[indices[j]] > pivot {
				j--
			}
			if i <= j {
				indices[i], indices[j] = indices[j], indices[i]
				i, j = i+1, j-1
			}
		}
		if k <= j {
			high = j
		} else {
			low = i
		}
	}
	return indices[:min(k, len(indices))]
}
