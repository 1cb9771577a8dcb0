//go:build live

package live_test

func longList(s *scratch) finding {
	const hashes = 262_000
	var length int64
	err := s.ask(`SELECT LENGTH(LISTAGG(H) WITHIN GROUP (ORDER BY H))
		FROM (SELECT SHA2(TO_VARCHAR(SEQ8()), 256) AS H FROM TABLE(GENERATOR(ROWCOUNT => 262000)))`, &length)
	if err != nil || length != 64*hashes {
		return refuted.because("%d hashes gave %d characters: %v", hashes, length, err)
	}
	return confirmed.because("it gave %d characters", length)
}

func singleFile(s *scratch) finding {
	stage, err := s.createStage("PROBE_STAGE")
	if err != nil {
		return cannotStage(err)
	}
	s.must(s.unloadJSON(stage, "one.json", "{}"))
	err = s.unloadJSON(stage, "one.json", "{}")
	if err == nil {
		return refuted.because("the file was written twice")
	}
	return confirmed.because("%v", err)
}

func filePrefix(s *scratch) finding {
	stage, err := s.createStage("PROBE_PREFIX")
	if err != nil {
		return cannotStage(err)
	}
	s.exec(`COPY INTO '@%s/day/data_ab12_' FROM (SELECT 1 AS N)
		FILE_FORMAT = (TYPE = PARQUET) INCLUDE_QUERY_ID = TRUE HEADER = TRUE`, stage)
	if found := s.show("LIST '@"+stage.String()+"/day/data_ab12_'", "name"); len(found) == 0 {
		return refuted.because("no file has the prefix")
	}
	return confirmed.because("the file is listed under its prefix")
}
