//! A tokeniser that splits text at white space and semicolons.

/// The words from `start` on, each with its offset. `#` starts a comment that runs to the end of its line.
#[derive(Clone)]
pub(crate) struct Words<'a> {
    text: &'a str,
    offset: usize,
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, ';' | '\u{feff}')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        Self { text, offset: start }
    }

    pub fn rest_of_line(&self) -> &'a str {
        self.text[self.offset..].split('\n').next().unwrap_or("")
    }

    pub fn skip_line(&mut self) {
        self.offset += self.rest_of_line().len();
    }

    pub fn is_at_line_end(&self) -> bool {
        let mut rest =
            self.text[self.offset..].chars().skip_while(|&each| each != '\n' && is_gap(each));
        matches!(rest.next(), None | Some('\n' | '#'))
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.text[self.offset..].trim_start_matches(is_gap);
        while rest.starts_with('#') {
            rest = rest.split_once('\n')?.1.trim_start_matches(is_gap);
        }
        let (start, word) = (self.text.len() - rest.len(), rest.split(is_gap).next()?);
        self.offset = start + word.len();
        (!word.is_empty()).then(|| (start, word.trim_end_matches(',')))
    }
}
