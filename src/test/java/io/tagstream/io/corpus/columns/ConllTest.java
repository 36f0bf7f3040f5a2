package io.tagstream.io.corpus.columns;

import static io.tagstream.io.corpus.Fixtures.columns;
import static io.tagstream.io.corpus.Fixtures.entries;
import static io.tagstream.io.corpus.Fixtures.format;
import static io.tagstream.io.corpus.Fixtures.open;
import static io.tagstream.io.corpus.Fixtures.read;
import static io.tagstream.io.corpus.Fixtures.requests;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.avro.RequestRecord;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Entry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CoNLL columns, CoNLL-U and CRFsuite's attributes. */
class ConllTest {
  private static final String CONLLU =
      """
      # sent_id = 1
      1-2\tcannot\t_\t_\t_\t_\t_\t_\t_\t_
      1\tcan\tcan\tAUX\tMD\t_\t0\troot\t_\t_
      2\tnot\tnot\t_\tRB\t_\t1\tadvmod\t_\t_
      2.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t_\t_
      3\t_\t_\tSYM\tNFP\t_\t1\tpunct\t_\t_
      """;

  @ParameterizedTest
  @ValueSource(strings = {" ", "   ", "\t", ",", ";", "|", ", "})
  void theSeparatorIsRecognised(String mark) throws IOException {
    assertThat(read("a", "Ann_NNP_B-PER\nran_VBD_O\n \t\n\nGo_VB_O".replace("_", mark)))
        .containsExactly("Ann|NNP/B-PER ran|VBD/O", "Go|VB/O");
  }

  @Test
  void anySeparatorCanBeGiven() throws IOException {
    assertThat(read("a", "New York::LOC\n", new CorpusOptions(null, "::", List.of(), null, null)))
        .containsExactly("New York/LOC");
  }

  @Test
  void tabsKeepSpacesAndQuotesInTokens() throws IOException {
    assertThat(read("a", "New York\tB-LOC\t\n\"\tO\t\n\"hi\"\t?\t\nx\t\t\n"))
        .containsExactly("New York/B-LOC \"/O \"hi\"/? x/null");
  }

  @Test
  void commentsAndDocumentMarksAreNoTokens() throws IOException {
    String file =
        """
        -DOCSTART- -X- O

        # sent_id = 1
        # text =
        # # B-NP
        5 CD I-NP
        # # B-NP
        #tag NN O
        """;
    assertThat(read("a", file)).containsExactly("#|#/B-NP 5|CD/I-NP #|#/B-NP #tag|NN/O");
    assertThat(read("a", "# a note\n#\tO\n")).containsExactly("#/O");
  }

  @Test
  void bracketsAsFirstTokensAreNoJson() throws IOException {
    assertThat(read("a", "[ O\n{ O\n")).containsExactly("[/O {/O");
  }

  @Test
  void headerAndTitleAreNoTokens() throws IOException {
    assertThat(read("a", "My word and label list\n\nWORD POS LABEL\nword NN O\ntag NN O\n"))
        .containsExactly("word|NN/O tag|NN/O");
  }

  @Test
  void aWordAndItsLemmaAreNoHeader() throws IOException {
    assertThat(read("a", "Big big JJ\nwords word NNS\n"))
        .containsExactly("Big|big/JJ words|word/NNS");
  }

  @Test
  void raggedRowIsBlamed() throws IOException {
    assertThat(read("a", "a DT O\nb O\n\nc NN O\n"))
        .containsExactly("line 2: the row 'b O' has 2 columns, but the file has 3", "c|NN/O");
  }

  @Test
  void columnsCanBeChosen() throws IOException {
    String file = "1 Ann NNP B-NP B-PER\n";
    assertThat(read("a", file, columns("3", "1", "2"))).containsExactly("Ann|NNP/B-NP");
    assertThat(read("a", file, columns(null, "1"))).containsExactly("Ann/B-PER");
    assertThat(read("a", "O ran\n", columns("0"))).containsExactly("ran/O");
    assertThatThrownBy(() -> read("a", file, columns("5")))
        .hasMessage("a: there is no column '5'; no header was found, and the columns are 0 to 4");
    assertThatThrownBy(() -> read("a", file, columns("1", "1"))).hasMessageContaining("twice");
    assertThatThrownBy(() -> read("a", file.repeat(5))).hasMessageContaining("only numbers");
  }

  @Test
  void withoutLabelsEveryUnnamedColumnIsInput() throws IOException {
    assertThat(requests("a", "Ann NNP B-PER\n").get(0).getColumns())
        .containsExactly(List.of("NNP"), List.of("B-PER"));
    assertThat(requests("a", "word pos label\nAnn NNP B-PER\n").get(0).getColumns())
        .containsExactly(List.of("NNP"));
    assertThat(requests("a", "Hi\n,\n#\n\nGo\n"))
        .extracting(RequestRecord::getTokens)
        .containsExactly(List.of("Hi", ",", "#"), List.of("Go"));
    assertThatThrownBy(() -> read("a", "Hi\nyou\n")).hasMessageContaining("no column of labels");
  }

  @Test
  void conlluGivesWordsAndPartsOfSpeech() throws IOException {
    assertThat(read("a", CONLLU)).containsExactly("can/AUX not/null _/SYM");
    assertThat(requests("a", CONLLU).get(0).getColumns()).isNull();
    assertThat(read("a", CONLLU, columns("XPOS", "form", "lemma")))
        .containsExactly("can|can/MD not|not/RB _|_/NFP");
  }

  @Test
  void crfsuiteAttributesAreFeatures() throws IOException {
    String file = "B-NP\tw=a\\:b\tlen:2.5\tw=\\\\:3\tx\tx\n\\:\tw=c\n\nO\tw=d\nO\tw=a:b\n";
    assertThat(read("a.txt", file))
        .containsExactly(
            "{w=a:b=1.0, len=2.5, w=\\=3.0, x=2.0}/B-NP {w=c=1.0}/:",
            "line 5: the weight in 'w=a:b' is not a number; write a colon in a name as \\:");
    Entry weighted = entries(open("a", "@weight:2\nO\tx\n", format("crfsuite"), true)).get(0);
    assertThat(weighted.example().weight()).isEqualTo(2);
    assertThat(weighted.request().getFeatures()).containsExactly(Map.of("x", 1.0));
  }

  @Test
  void labelsWithEqualsSignsAreNoAttributes() throws IOException {
    assertThat(read("a", "der\tCase=Nom\nHund\tCase=Nom\n"))
        .containsExactly("der/Case=Nom Hund/Case=Nom");
  }
}
