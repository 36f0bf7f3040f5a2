package io.tagstream.io.corpus.columns;

import static io.tagstream.io.corpus.Fixtures.columns;
import static io.tagstream.io.corpus.Fixtures.read;
import static io.tagstream.io.corpus.Fixtures.requests;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.RequestRecord;
import io.tagstream.io.corpus.common.CorpusOptions;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV and TSV. */
class SpreadsheetTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "sentence_id,word,label\n1,Hi,O\n1,Ann,B-PER\n2,Go,O\n",
        "Sentence #,Word,Tag\nSentence: 1,Hi,O\n,Ann,B-PER\nSentence: 2,Go,O\n",
        "SENT;TOKEN;NER;\n1;Hi;O;\n;;;\n1;Ann;B-PER;\n2;Go;O;\n;;;\n",
        "sep=:\nsentence:word:tag\n1:Hi:O\n1:Ann:B-PER\n2:Go:O\n",
        ",sentence,word,tag\n0,1,Hi,O\n1,1,Ann,B-PER\n2,2,Go,O\n",
        "Export,,\nBy,me,\n\ntag, word, sentence\nO, Hi, 1\nB-PER, Ann, 1\nO, Go, 2\n",
        "id,word,tag,note\n7,Hi,O,fine\n7,Ann,B-PER,\n8,Go,O,\n",
        "id,word,tag\n1,Hi,O\n2,Ann,B-PER\n,,\n3,Go,O\n",
        "\"word\"\t\"tag\"\n\"Hi\"\t\"O\"\n\"Ann\"\t\"B-PER\"\n\"\"\t\"\"\n\"Go\"\t\"O\"\n",
        "text,label\nHi,O\nAnn,B-PER\ntext,label\nGo,O\n",
        "Hi,O\nAnn,B-PER\n,\nGo,O\n"
      })
  void everyWayToSaveATableReadsTheSame(String file) throws IOException {
    assertThat(read("a.csv", file)).containsExactly("Hi/O Ann/B-PER", "Go/O");
    assertThat(read("standard input", file)).containsExactly("Hi/O Ann/B-PER", "Go/O");
  }

  @Test
  void quotesAreUndoneUnlessTheyAreTokens() throws IOException {
    assertThat(read("a.csv", "word,tag\n\",\",O\n\"\"\"\",O\n\",O\nx,\n"))
        .containsExactly(",/O \"/O \"/O x/null");
    assertThat(read("a.tsv", "word\tpos\ttag\n\"\t\"\tO\n\"\"\"\"\tQ\tO\n"))
        .containsExactly("\"|\"/O \"|Q/O");
  }

  @Test
  void badRowsSpoilOnlyTheirSentence() throws IOException {
    assertThat(read("a.csv", "sent,word,tag\n1,a,O\n1,,,O\n2,b,O\n3,,O\n"))
        .containsExactly(
            "line 3: the row '1,,,O' has 4 columns, but the file has 3",
            "b/O",
            "line 5: the row has no token");
  }

  @Test
  void aLineEndInATokenIsNamedAsTheCause() throws IOException {
    assertThat(read("a.csv", "word,tag\n\"a\nb\",O\n"))
        .singleElement()
        .asString()
        .startsWith("line 2: ")
        .endsWith("a line end inside a cell");
  }

  @Test
  void unusualNamesMustBeGiven() throws IOException {
    String file = "Satz;Wort;Etikett\na;Hi;O\nb;Go;O\n";
    assertThatThrownBy(() -> read("a.csv", file))
        .hasMessageStartingWith(
            "a.csv: cannot tell whether line 1, 'Satz;Wort;Etikett', is a header");
    assertThat(read("a.csv", file, new CorpusOptions(null, null, List.of(), "etikett", "SATZ")))
        .containsExactly("Hi/O", "Go/O");
    assertThatThrownBy(() -> read("a.csv", "word,tag\na,O\n", columns("ner")))
        .hasMessage("a.csv: there is no column 'ner'; the columns are, from 0: word, tag");
  }

  @Test
  void eachTextIsOneItem() throws IOException {
    assertThat(
            read(
                "a",
                "id,Text,Label\n1,\"Good,\n\n\"\"really\"\"\",pos\n2,a 5\" nail,neg\n3,# ok,\n4\n"))
        .containsExactly(
            "Good,\n\n\"really\"/pos",
            "a 5\" nail/neg",
            "# ok/null",
            "line 7: the row '4' has 1 column, but the file has 3");
    assertThat(read("a.tsv", "sentence\tlabel\nso good\t1\nbad\t0\n"))
        .containsExactly("so good/1", "bad/0");
    assertThat(requests("a.csv", "text\nso good\nso bad\n"))
        .extracting(RequestRecord::getTokens)
        .containsExactly(List.of("so good"), List.of("so bad"));
  }
}
