# A baseline is read however an editor or a shell saved it, and one that cannot be trusted is refused with the reason.
. "$SHARED/conformance/embedded/support/cortex_m.sh"
echo 'export fn blend(x: Tensor[4]) = sum(x)' > model.apsi
size() { "$SCALYC" size model.apsi --cpu cortex-m4 --float f32 "$@"; }
size --json > plain.json
size --baseline plain.json > wanted.txt
has '\(unchanged\)' wanted.txt

{ printf '\xEF\xBB\xBF' && sed 's/$/\r/' plain.json; } > notepad.json
iconv -t UTF-16 plain.json > powershell.json
sed 's/"ram"/"added later": [1], &/' plain.json | tr -d '\n' > extended.json
for saved in notepad powershell extended; do
    expect 0 size --baseline $saved.json --max-growth 0
    same wanted.txt out.txt
done

refused() {
    sed "$1" plain.json > broken.json
    expect 2 size --baseline broken.json
    has "$2" err.txt
    empty out.txt
}
refused 's/"format": 1/"format": 2/' "cannot use the baseline 'broken.json': it has format 2, and this scalyc reads format 1"
refused '/"format"/d' '"format" is missing'
refused 'd' 'unexpected end of input'
refused '3i<<<<<<< HEAD' 'at line 3'
refused 's/"flash": /&-/' '"flash" is not a whole number'
refused 's/"flash": [0-9]*/"flash": 18446744073709551615/' '"flash" is too large'
refused 's/"name": "blend"/"name": 7/' '"name" is not text'
refused 's/"cortex-m4"/"cortex-m7"/' 'the baseline is for cortex-m7 .*, but this build is for cortex-m4'
expect 2 size --max-growth 0
truncate --size 65M huge.json
expect 2 size --baseline huge.json
has 'it is too large' err.txt
