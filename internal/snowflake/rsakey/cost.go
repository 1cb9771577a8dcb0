package rsakey

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
)

// A key file says how hard its passphrase is to try, and nothing can interrupt the trying. These limits keep that to
// a few seconds. OpenSSL writes 2,048 rounds, or scrypt with 16 MB, unless it is told otherwise.
const (
	maxRounds     = 10_000_000
	maxScryptWork = 256 << 20 // bytes of memory, times the passes over it
)

var (
	oidPBKDF2 = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 12}
	oidScrypt = asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 11591, 4, 11}
)

var errCostly = errors.New("its encryption asks for over 10,000,000 rounds, " +
	"or over 256 MB for scrypt\n" + convertAdvice)

// checkCost refuses an encrypted PKCS#8 key that would take too long to open. The structures are those of RFC 8018
// and RFC 7914, as far as they are needed.
func checkCost(der []byte) error {
	var key encryptedPKCS8
	if _, err := asn1.Unmarshal(der, &key); err != nil {
		return ErrDamaged
	}
	var scheme struct{ Derivation pkix.AlgorithmIdentifier }
	if _, err := asn1.Unmarshal(key.Scheme.Parameters.FullBytes, &scheme); err != nil {
		return errCipher
	}
	parameters := scheme.Derivation.Parameters.FullBytes
	switch {
	case scheme.Derivation.Algorithm.Equal(oidPBKDF2):
		return checkRounds(parameters)
	case scheme.Derivation.Algorithm.Equal(oidScrypt):
		return checkScrypt(parameters)
	}
	return errCipher
}

type pbkdf2Parameters struct {
	Salt   []byte
	Rounds int64
}

func checkRounds(der []byte) error {
	var p pbkdf2Parameters
	if _, err := asn1.Unmarshal(der, &p); err != nil {
		return errCipher
	}
	if p.Rounds > maxRounds {
		return errCostly
	}
	return nil
}

type scryptParameters struct {
	Salt    []byte
	N, R, P int64
}

func checkScrypt(der []byte) error {
	var p scryptParameters
	if _, err := asn1.Unmarshal(der, &p); err != nil || p.N < 1 || p.R < 1 || p.P < 1 {
		return ErrDamaged
	}
	work := 128 * float64(p.N) * float64(p.R) * float64(p.P) // whole numbers could overflow
	if work > maxScryptWork {
		return errCostly
	}
	return nil
}
