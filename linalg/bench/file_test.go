package bench

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func loadText(t *testing.T, name, text string) (*Result, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoadGivesWhatWasSaved(t *testing.T) {
	r := invented()
	r.Points[3].Emulated, r.Points[3].Spread = true, 1e-9/3
	for _, name := range []string{"r.csv", "r.json"} {
		path := filepath.Join(t.TempDir(), name)
		if err := r.Save(path); err != nil {
			t.Fatal(err)
		}
		if back, err := Load(path); err != nil || !reflect.DeepEqual(back, r) {
			t.Errorf("%s: got %v, %v", name, back, err)
		}
	}
}

// These files were written by "eigenpad bench -o" at commit 394e4fa, in two runs.
func TestLoadReadsTheFirstRelease(t *testing.T) {
	for name, ceilings := range map[string]int{"first-release.csv": 0, "first-release.json": 2} {
		r, err := Load(filepath.Join("testdata", name))
		if err != nil || len(r.Points) != 8 || len(r.Ceilings) != ceilings || !strings.Contains(r.Devices["go"], "Go") {
			t.Fatalf("%s: got %v, %v", name, r, err)
		}
		p := r.Points[1]
		if p.Op != "matmul" || p.N != 32 || p.Bytes != 12288 || p.GFLOPS != 65536/p.Seconds/1e9 || p.Residual > 1e-6 {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestLoadReadsFilesAsPeopleSaveThem(t *testing.T) {
	const json = `{"points": [{"op": "add", "device": "cpu", "dtype": "float64", "n": 1000, "batch": 1, "seconds": 2.5e-6}]}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(json)
	want := Point{Op: "add", Device: "cpu", DType: "float64", N: 1000, Batch: 1, Seconds: 2.5e-6}
	for name, text := range map[string]string{
		"powershell.json": wide,
		"german.csv":      "\ufeffOp;Device;DType;N;Batch;Seconds;Spread;Emulated\r\nadd;cpu;float64;1000;1;2,50E-06;0;FALSE\r\n;;;;;;;\r\n",
		"retyped.csv":     "Op,Device,DType,N,Batch,Seconds,Spread,Spread Unit,Emulated\nadd,cpu,float64,1000,1,2.5e-6,0,seconds,\n",
		"pandas.csv":      ",n,op,device,dtype,batch,seconds,spread,mine\n0,1000.0,add,cpu,float64,1,2.5e-06,0.0,x\n",
	} {
		if r, err := loadText(t, name, text); err != nil || len(r.Points) != 1 || r.Points[0] != want {
			t.Errorf("%s: got %v, %v", name, r, err)
		}
	}
}

func TestLoadRefusesOtherFiles(t *testing.T) {
	const header = "op,device,dtype,n,batch,seconds,spread\n"
	for _, c := range [][3]string{
		{"a.txt", "", ".csv or .json"},
		{"a.json", `{"cells": []}`, "not a saved sweep"},
		{"a.json", `{"points": [{"op": "add"}]}`, "point 1 lacks"},
		{"a.csv", "x,y\n1,2\n", `no column "op"`},
		{"a.csv", header + "add,cpu,float64,2.5,1,1,0\n", `point 1 has "2.5" in the column n`},
		{"a.csv", header + "add,cpu,float64,2,1,,0\n", `in the column seconds`},
		{"a.csv", "Spread Unit," + header + "%,add,cpu,float64,2,1,1,0\n", "not in seconds"},
		{"a.csv", "residual," + header + ",add,cpu,float64,2,1,1,0\n", "in the column residual"},
		{"a.csv", header + "add,cpu,float64,2,1,0,0\n", "which no sweep gives"},
	} {
		_, err := loadText(t, c[0], c[1])
		wantError(t, err, "bench.Load", c[0], c[2])
	}
}
