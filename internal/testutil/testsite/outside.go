package testsite

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// PublicData reads a JSON file of other people's test cases from the folder that
// SITEWALK_TESTDATA names, and skips the test if that is not set.
func PublicData[T any](t *testing.T, name string) (data T) {
	t.Helper()
	dir := os.Getenv("SITEWALK_TESTDATA")
	if dir == "" {
		t.Skipf("set SITEWALK_TESTDATA to a folder with %s to run this test", name)
	}
	file, err := os.ReadFile(filepath.Join(dir, name))
	if err == nil {
		err = json.Unmarshal(file, &data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// RealSite returns an environment variable that says where a real site is, as a loopback
// URL or a folder, and skips the test if that is not set.
func RealSite(t testing.TB, variable string) string {
	t.Helper()
	url := os.Getenv(variable)
	if url == "" {
		t.Skipf("set %s to run this test; docs/development.md says to what", variable)
	}
	return url
}
